"""The pretrained image encoder: where it lies, and how it is run. CalcMap works without it, less accurately."""
