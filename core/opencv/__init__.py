"""All that CalcMap asks of OpenCV.

A function belongs here only if it is at least twice as fast as its equal in scikit-image, SciPy or NumPy.
Each has that equal in tests/support/equals.py, against which it is both tested and timed.

Images are (rows, columns). Points are (x, y), and sizes (width, height).
"""
