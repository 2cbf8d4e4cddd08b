"""Outlines go round the calcifications, and never over one."""

import numpy as np
import pytest
from PySide6.QtGui import QColor, QImage, QTransform
from scipy.spatial import KDTree

from calcmap.viewer.widgets.painting import painting
from calcmap.viewer.widgets.rings import Rings

SIDE_MM = 16


@pytest.mark.parametrize(("scale", "density"), [(5, 1), (12, 2), (40, 1)])
def test_in_a_crowd_no_line_touches_a_calcification_and_a_lone_one_is_ringed(qapp, scale, density):
    rng, angles = np.random.default_rng(scale), np.linspace(0, 2 * np.pi, 40, endpoint=False)
    centres = np.vstack([rng.uniform(2, 10, (150, 2)), (14, 14)])
    outlines = [c + np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(0.05, 0.3, 2) for c in centres]
    image = QImage(*(SIDE_MM * scale * density,) * 2, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(density)
    image.fill("white")
    with painting(image) as painter:
        Rings(outlines, [QColor("green")] * len(outlines)).draw(painter, QTransform.fromScale(scale, scale))
    red = np.array(image.constBits()).reshape(image.height(), -1, 4)[..., 2]
    inked = (np.argwhere(red < 200)[:, ::-1] + 0.5) / (scale * density)
    assert KDTree(np.vstack([*outlines, centres])).query(inked)[0].min() * scale > 1
    round_the_lone_one = inked[np.hypot(*(inked - 14).T) < 1.8] - 14
    assert np.histogram(np.arctan2(*round_the_lone_one.T), 8, (-np.pi, np.pi))[0].all()
