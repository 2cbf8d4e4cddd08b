"""The parts of train_encoder.py."""
