"""The base of every picture that zooms and pans."""

import pytest
from PySide6.QtCore import QPoint, QPointF

from calcmap.viewer.widgets.surface import Surface, View
from support.driver import LEFT, MIDDLE, Driver


@pytest.fixture
def surface(qtbot):
    made = Surface(View(pan_buttons=MIDDLE))
    qtbot.addWidget(made)
    made.resize(400, 300)
    made.show()
    made.view.look_at(QPointF(10, 20), 5)
    return made


@pytest.fixture
def user():
    return Driver.__new__(Driver)  # only its mouse is needed


def test_the_wheel_zooms_about_the_pointer_up_to_a_limit(surface, user):
    view, pointer = surface.view, QPoint(300, 50)
    assert view.to_screen.map(QPointF(30, 0)) == QPointF(pointer)
    view.scale_limits = 1, 7
    for scale in (6, 7, 7):
        user.wheel(surface, pointer, 1, settle=False)
        assert view.points_per_unit == pytest.approx(scale)
        assert view.to_screen.map(QPointF(30, 0)).toTuple() == pytest.approx(pointer.toTuple())


def test_only_the_chosen_buttons_pan_and_a_drag_is_no_click(surface, user):
    view, clicks, path = surface.view, [], [QPoint(100, 100), QPoint(120, 110), QPoint(150, 125)]
    view.clicked.connect(lambda point: clicks.append(point.toTuple()))
    user.drag(surface, path, LEFT, settle=False)
    assert view.centre.toTuple() == pytest.approx((10, 20))
    user.drag(surface, path, MIDDLE, settle=False)
    assert view.centre.toTuple() == pytest.approx((0, 15))
    user.click(surface, QPoint(250, 150), settle=False)
    assert clicks == [pytest.approx((10, 15))]
