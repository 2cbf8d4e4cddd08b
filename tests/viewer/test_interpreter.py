import subprocess
import sys


def test_modules_are_frozen_by_the_event_loop_and_never_during_a_collection():
    program = """
import gc
from PySide6.QtTest import QTest
from calcmap.viewer.launch import start_qt

application, before = start_qt(offscreen=True), gc.get_freeze_count()
gc.collect()
assert not gc.callbacks and gc.get_freeze_count() == before
QTest.qWait(250)
assert gc.get_freeze_count() > before + 10_000
"""
    subprocess.run([sys.executable, "-c", program], check=True)
