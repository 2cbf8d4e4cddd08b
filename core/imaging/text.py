"""Finding text that is burned into an image, by its form alone: no letter is read.

Text is a straight row of thin, sharp strokes of one ink, between two level lines. Calcifications are blobs of
unlike brightness, and where they do lie in a row, as along a duct or an artery, they keep to no such lines.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import add

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.imaging.geometry import Box
from calcmap.core.opencv.filters import rises
from calcmap.core.opencv.morphology import Vertices, bounding_box, components, contours, dilated, eroded, opened, square
from calcmap.core.opencv.polygons import smallest_rectangle
from calcmap.core.opencv.resampling import Edge, Interpolation, resized, warped

# Each is searched for letters between these heights, in its own pixels.
_REDUCTIONS = (1, 2, 4, 8, 16)
_LOWEST, _LOWEST_REDUCED, _HIGHEST = 5, 9, 48
_THICKER_THAN_A_STROKE = square(9)
_NEARBY = square(13)
_CELL = 12
# Log-odds. No calcification in the images that the weights were fitted to scored above -1.
_DOUBTFUL_FROM, _SURE_FROM = 0.5, 2.0


@dataclass(frozen=True)
class Text:
    box: Box
    sure: bool  # otherwise it may be calcium, and only a user can tell


def find_text(pixels: Array) -> tuple[Text, ...]:
    """Light or dark, level or upright, mirrored or not. `pixels` are 16-bit, in either polarity."""
    found: list[Text] = []
    bounds = Box.whole(pixels.shape)
    for reduction in _REDUCTIONS:
        if reduction > 1:
            rows, columns = (side // 2 for side in pixels.shape)
            pixels = resized(pixels[: 2 * rows, : 2 * columns], (columns, rows), Interpolation.LINEAR)
        if min(pixels.shape) < 10 or max(pixels.shape) < 32:
            break
        faintest, sharper = _faintest_ink(pixels), list(found)
        for area in _busy_areas(pixels, faintest):
            for seen, text in _text_in(pixels, area, faintest, _LOWEST if reduction == 1 else _LOWEST_REDUCED):
                # A line that a sharper look has found keeps the closer box that it got then.
                known = (each.box for each in (sharper if text.sure else found) if each.sure)
                if box_mask(known, _enlarged(seen, reduction)).mean() < 0.85:
                    found.append(Text(_enlarged(text.box, reduction).within(bounds) or bounds, text.sure))
    return _distinct(found)


def box_mask(boxes: Iterable[Box], area: Box) -> Array:
    """For each pixel of the area, whether any of the boxes holds it."""
    mask = np.zeros((area.height, area.width), bool)
    for part in filter(None, (box.within(area) for box in boxes)):
        mask[part.shifted(-area.x0, -area.y0).slices] = True
    return mask


def _enlarged(box: Box, times: int) -> Box:
    return Box(times * box.x0, times * box.y0, times * (box.x1 + 1) - 1, times * (box.y1 + 1) - 1)


def _turned_box(box: Box) -> Box:
    return Box(box.y0, box.x0, box.y1, box.x1)


def _faintest_ink(pixels: Array) -> float:
    """The least contrast at which a stroke stands out from both the noise and the tissue."""
    step = max(2, max(pixels.shape) // 48)
    sample, beside = pixels[::step, :-2:step].astype(int), pixels[::step, 2::step]
    inner = np.sort(sample[(sample > sample.min()) & (sample < sample.max())])
    span = float(inner[-1 - len(inner) // 50] - inner[len(inner) // 50]) if len(inner) else 0.0
    steps = np.sort(np.abs(sample - beside)[sample != beside])
    noise = float(steps[len(steps) // 2]) if len(steps) > sample.size / 20 else 0.0
    return max(min(6 * noise, 0.25 * span), 0.07 * span, 4)


def _busy_areas(pixels: Array, faintest: float) -> Iterator[Box]:
    """Where the grey both rises and falls steeply. That is little of a mammogram, and only it is looked at closely."""
    rows = np.ascontiguousarray(pixels[1::3])
    grid = -(-pixels.shape[1] // _CELL), -(-pixels.shape[0] // _CELL)
    counts = []
    for before, after in ((rows[:, :-2], rows[:, 2:]), (rows[:, 2:], rows[:, :-2])):
        x, y = rises(before, after, faintest).T
        if not len(x):
            return
        counts.append(np.bincount(3 * y // _CELL * grid[0] + x // _CELL, minlength=grid[0] * grid[1]))
    strokes = np.minimum(*counts).reshape(grid[::-1])
    labels, stats = components(dilated(strokes > 1, square(3)))
    totals = np.bincount(labels.ravel(), strokes.ravel(), len(stats))
    for x, y, width, height, _ in (stats[1:][totals[1:] >= 12] * _CELL).tolist():
        if area := Box(x, y, x + width - 1, y + height - 1).within(Box.whole(pixels.shape)):
            yield area


@dataclass(frozen=True, eq=False)
class _Ink:
    """A piece of the image, turned so that the text sought is light and level. All are (rows, columns)."""

    values: Array
    contrast: Array  # above what lies round a stroke
    labels: Array  # of the connected marks

    @property
    def turned(self) -> "_Ink":
        return _Ink(self.values.T, self.contrast.T, self.labels.T)


def _contrast(values: Array) -> Array:
    return np.asarray(values - opened(values, _THICKER_THAN_A_STROKE))


def _marks_in(values: Array, faintest: float) -> tuple[_Ink, Array]:
    """The light strokes, and their connected marks as (n_marks, 5): x, y, width, height and area."""
    contrast = _contrast(values)
    grain = _middle(contrast[::5, ::5].ravel())
    inked = (contrast > dilated(contrast, _NEARBY) // 5 * 2) & (contrast > max(0.7 * faintest, 2.2 * grain))
    labels, marks = components(inked)
    return _Ink(values, contrast, labels), marks


def _text_in(pixels: Array, area: Box, faintest: float, lowest: int) -> Iterator[tuple[Box, Text]]:
    """Each line, after the box of the strokes by which it was found."""
    inks = []
    for dark in (False, True):
        values = ~pixels[area.slices] if dark else pixels[area.slices]
        ink, marks = _marks_in(values, faintest)
        inks.append(ink)
        for box, level, odds in _lines(ink, marks, lowest):
            seen = box.shifted(area.x0, area.y0)
            yield seen, Text(_whole_line(pixels, dark, seen, level, faintest), odds >= _SURE_FROM)
        for box, level, odds in _lines(ink.turned, marks[:, [1, 0, 3, 2, 4]], lowest):
            seen = box.shifted(area.y0, area.x0)
            line = _whole_line(pixels.T, dark, seen, level, faintest)
            yield _turned_box(seen), Text(_turned_box(line), odds >= _SURE_FROM)
    # A box round a slanted line takes much tissue with it, so that is never erased unseen.
    for box in filter(None, (_slanted_line(ink, faintest, lowest) for ink in inks)):
        seen = box.shifted(area.x0, area.y0)
        yield seen, Text(seen.padded(3), sure=False)


def _lines(ink: _Ink, marks: Array, lowest: int) -> Iterator[tuple[Box, float, float]]:
    """For each level line of text: its box, the level of its ink, and the log-odds that it is text."""
    for members in _rows_of_marks(marks, lowest):
        left, top, width, height, _ = marks[members].T.tolist()
        box = Box(min(left), min(top), max(map(add, left, width)) - 1, max(map(add, top, height)) - 1)
        tall = int(np.sort(np.repeat(height, width))[sum(width) // 2])
        if box.width >= 2 * tall >= box.height and sum(width) >= 0.4 * box.width:
            level, odds = _judged(ink, box, members, tall)
            if odds >= _DOUBTFUL_FROM:
                yield box, level, odds


def _slanted_line(ink: _Ink, faintest: float, lowest: int) -> Box | None:
    """Where the strongest strokes lie along one slant, they are turned level and judged again."""
    strongest = int(ink.contrast.max())
    if strongest <= 2 * faintest or np.count_nonzero(strong := ink.contrast > strongest // 2) < 60:
        return None
    centre, (length, breadth), angle = smallest_rectangle(np.concatenate(contours(strong, Vertices.TURNS)))
    if breadth > length:
        length, breadth, angle = breadth, length, angle + 90
    if length < 2.5 * breadth or breadth > 2 * _HIGHEST or not 1.5 < angle % 90 < 88.5:
        return None
    size = round(length) + 2 * _CELL, round(breadth) + 2 * _CELL
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    turn = np.array([[cos, -sin], [sin, cos]])
    to_slanted = np.column_stack([turn, centre - turn @ size / 2])
    values = warped(ink.values, to_slanted, size, Interpolation.CUBIC, Edge.REPEATED)
    if not any(_lines(*_marks_in(values, faintest), lowest)):
        return None
    x, y, width, height = bounding_box(strong)
    return Box(x, y, x + width - 1, y + height - 1)


def _rows_of_marks(marks: Array, lowest: int) -> Iterator[Array]:
    """The numbers of marks of like height that follow each other."""
    heights = marks[:, 3]
    chosen = 1 + np.flatnonzero((heights[1:] >= max(0.7 * lowest, _LOWEST)) & (heights[1:] <= _HIGHEST))
    chosen = chosen[np.argsort(marks[chosen, 0])]
    ended: list[list[int]] = []
    rows: dict[tuple[int, int, int], list[int]] = {}  # by the last mark's right edge, top and height
    for number, (x, y, width, height, _) in zip(chosen.tolist(), marks[chosen].tolist(), strict=True):
        row = []
        for last in list(rows):
            right, top, tall = last
            if x - right > 1.3 * max(tall, min(height, 2 * tall)):
                if x - right > 2.6 * tall:
                    ended.append(rows.pop(last))
            elif min(y + height, top + tall) - max(y, top) >= 0.5 * max(height, tall):
                row += rows.pop(last)
        rows[x + width, y, height] = [*row, number]
    for row in (*ended, *rows.values()):
        if (len(row) > 1 or marks[row[0], 2] >= 2 * heights[row[0]]) and heights[row].max() >= lowest:
            yield np.array(row)


def _middle(values: Array) -> float:
    """The median, in a tenth of NumPy's time for a few values."""
    return float(np.sort(values)[len(values) // 2])


def _judged(ink: _Ink, box: Box, members: Array, tall: int) -> tuple[float, float]:
    """The level of a row's ink, and the log-odds that it is text."""
    labels, values, contrast = ink.labels[box.slices], ink.values[box.slices], ink.contrast[box.slices]
    is_member = np.zeros(max(labels.max(), members.max()) + 1, bool)
    is_member[members] = True
    inked, pair = is_member[labels], square(2)
    strength = _middle(contrast[inked])
    paper = ~dilated(labels > 0, pair)
    clutter = min(_middle(contrast[paper]) / strength, 0.4) if paper.any() else 0.4
    crossings = (inked[:, 1:] > inked[:, :-1]).sum(axis=1) + inked[:, 0]
    strokes = np.sort(crossings)[-(tall // 2)]
    if strokes < max(4, 0.7 * box.width / tall):
        return 0, -np.inf
    # Letters are thin, or have one stroke above another. No row of specks is so, however neat.
    layers = (inked[1:] > inked[:-1]).sum(axis=0) + inked[0]
    if np.mean(layers[layers > 0] > 1) < 0.05 and inked.sum() > 0.3 * tall * crossings.sum():
        return 0, -np.inf
    # Each stretch as long as a narrow letter reaches the same top and bottom, and the same brightness.
    starts = np.arange(0, box.width, round(0.7 * tall))
    stretches = np.logical_or.reduceat(inked, starts, axis=1)
    used = stretches.any(axis=0)
    ends = stretches[:, used].argmax(axis=0), stretches[::-1, used].argmax(axis=0)
    less_level, more_level = sorted(np.mean(np.abs(end - _middle(end)) <= tall // 12) for end in ends)
    tops = np.maximum.reduceat((values * inked).max(axis=0), starts)[used]
    unevenness = min(np.mean(np.abs(tops - _middle(tops))) / strength, 0.5)
    # The gaps between a row of specks are thin and even too, but they are no brighter than what lies beside the row.
    beside = ink.values[[max(box.y0 - 2, 0), min(box.y1 + 2, len(ink.values) - 1)], box.slices[1]]
    if _middle(tops) - _middle(beside.ravel()) < 0.4 * strength:
        return 0, -np.inf
    edge = inked & ~eroded(inked, pair)
    slopes = dilated(values, pair)[edge] - eroded(values, pair)[edge]
    sharpness = min(_middle(slopes) / strength, 1.1) if len(slopes) else 0
    # A logistic regression, of text in many fonts against real and simulated calcifications.
    for_text = 2.8 * np.log(strokes) + 3.2 * less_level + 1.2 * more_level + 11.5 * sharpness
    odds = for_text + 10.1 * min(inked.mean(), 0.35) - 7.9 * unevenness - 17.5 * clutter - 17.0
    return _middle(tops), float(odds)


def _whole_line(pixels: Array, dark: bool, box: Box, level: float, faintest: float) -> Box:
    """Grown over the rest of that ink: initials, accents, and letters that hardly show against the tissue."""
    tall, bounds = box.height, Box.whole(pixels.shape)
    band = Box(box.x0 - 25 * tall, box.y0 - tall, box.x1 + 25 * tall, box.y1 + tall).within(bounds) or bounds
    values = np.ascontiguousarray(~pixels[band.slices] if dark else pixels[band.slices])
    contrast = _contrast(values)
    full = level - (values - contrast)  # the contrast that this ink would have at each place
    inked = (contrast > 0.5 * full) & (contrast < 1.5 * full) & (full > 0.4 * faintest)
    stats = components(inked)[1][1:]
    marks = [Box(x, y, x + w - 1, y + h - 1).shifted(band.x0, band.y0) for x, y, w, h, _ in stats.tolist()]
    marks = [mark for mark in marks if mark.y0 >= box.y0 - 0.5 * tall and mark.y1 <= box.y1 + 0.5 * tall]
    line = box
    for mark in sorted(marks, key=lambda mark: max(mark.x0 - box.x1, box.x0 - mark.x1)):
        is_letter = min(mark.y1, box.y1) - max(mark.y0, box.y0) + 1 >= 0.45 * tall
        if max(mark.x0 - line.x1, line.x0 - mark.x1) <= (2.2 if is_letter else 0.3) * tall:
            line = line.joined(mark)
    return line.padded(2 + tall // 16)  # for soft edges, and the ripples of JPEG


def _distinct(found: list[Text]) -> tuple[Text, ...]:
    """One line is often found at several reductions, or word by word."""
    kept: list[Text] = []
    for text in sorted(found, key=lambda text: (not text.sure, -text.box.area)):
        for number, other in enumerate(kept):
            if (both := text.box.within(other.box)) and both.area >= 0.5 * text.box.area:
                kept[number] = Text(other.box.joined(text.box), other.sure)
                break
        else:
            kept.append(text)
    return tuple(kept)
