"""Image encoders: networks that turn a cluster's picture into numbers that no list of measurements holds."""
