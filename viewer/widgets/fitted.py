"""A surface whose first view fits what it shows, whatever size it takes."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor

from calcmap.viewer import theme
from calcmap.viewer.widgets.surface import Surface, View

Viewpoint = tuple[float, float, float]  # the zoom from the first view, then the shift as shares of the surface's size
FIRST_VIEW = 1.0, 0.0, 0.0


class FittedSurface(Surface):
    def __init__(self, zooms: tuple[float, float], view: View | None = None, ground: QColor = theme.CANVAS) -> None:
        """`zooms` are the furthest and the closest, against the first view."""
        super().__init__(view, ground)
        self._zooms, self.viewpoint = zooms, FIRST_VIEW
        self._first = QPointF(), 1.0
        self.view.sigRangeChangedManually.connect(self._note_viewpoint)
        self.view.sigResized.connect(self.refit)

    def fit(self) -> tuple[QPointF, float]:
        """The centre and the points to a unit of the first view, at the present size."""
        raise NotImplementedError

    def refit(self) -> None:
        self._first = self.fit()
        self.view.scale_limits = self._zooms[0] * self._first[1], self._zooms[1] * self._first[1]
        self.look_from(self.viewpoint)

    @property
    def zoom(self) -> float:
        return self.viewpoint[0]

    def look_from(self, viewpoint: Viewpoint) -> None:
        (zoom, x, y), (centre, scale) = viewpoint, self._first
        self.viewpoint = min(max(zoom, self._zooms[0]), self._zooms[1]), x, y
        scale *= self.zoom
        self.view.look_at(centre - QPointF(x * self.view.width(), y * self.view.height()) / scale, scale)
        self.moved()

    def reset(self) -> None:
        self.look_from(FIRST_VIEW)

    def moved(self) -> None:
        """The view has changed, by the user's hand or otherwise."""

    def _note_viewpoint(self) -> None:
        view, (centre, scale) = self.view, self._first
        shift = (centre - view.centre) * view.points_per_unit
        self.viewpoint = view.points_per_unit / scale, shift.x() / view.width(), shift.y() / view.height()
        self.moved()
