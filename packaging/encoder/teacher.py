"""DINOv2-small (Oquab et al., Meta AI, Apache 2.0), whose view of a clean picture the network learns to predict."""

from functools import cache
from typing import Any

import cv2
import numpy as np
import torch
from transformers import AutoModel

from calcmap.core.arrays import Array
from calcmap.core.encoder.picture import resized
from calcmap.core.imaging.patch import blur
from encoder.subjects import View

NAME = "facebook/dinov2-small"
WIDTH = 2 * 384
_TOKENS_A_SIDE, _TOKEN_PIXELS = 12, 14
_BATCH = 8


def tokens_of(views: list[View]) -> Array:
    """(n_views, WIDTH): the token of each whole picture, and the mean of those that hold calcium."""
    found = []
    for start in range(0, len(views), _BATCH):
        pictures, weights = map(np.stack, zip(*map(_shown, views[start : start + _BATCH]), strict=True))
        with torch.inference_mode():
            grey = torch.from_numpy(pictures).bfloat16()[:, None]
            tokens = _model()(grey.expand(-1, 3, -1, -1)).last_hidden_state.float().numpy()
        found.append(np.hstack([tokens[:, 0], np.einsum("nt,ntc->nc", weights, tokens[:, 1:])]))
    return np.concatenate(found)


@cache
def _model() -> Any:
    return AutoModel.from_pretrained(NAME).bfloat16().eval()


def _shown(view: View) -> tuple[Array, Array]:
    """The box without its background, and each token's share of the calcium."""
    box = (np.s_[round(view.slack / 2) : -round(view.slack / 2)],) * 2
    side = np.full(2, _TOKENS_A_SIDE * _TOKEN_PIXELS)
    calcium = resized(blur(view.calcium[box], 0.05, view.step_mm), side)
    picture = resized(view.tissue[box], side) + calcium
    detail = picture - blur(picture, 5, step_mm=1)
    covered = cv2.dilate(np.minimum(calcium / 4, 1), np.ones((7, 7), np.uint8))
    weights = resized(covered, np.full(2, _TOKENS_A_SIDE)).ravel() + 0.004
    return np.arcsinh(detail / (3 * np.abs(detail).mean() + 1e-3)) * 1.1 - 0.2, weights / weights.sum()
