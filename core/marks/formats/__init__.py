"""The marks that other programs write, each read into a `Drawing`."""
