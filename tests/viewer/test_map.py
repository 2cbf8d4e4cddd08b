import itertools
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRectF

from calcmap.core.lexicon import Pathology
from calcmap.core.library.tiles import draw_tile, shrunk_tile, thumbnail_pixels
from calcmap.core.teaching.lesson import Lesson
from calcmap.core.teaching.stages import Stage
from calcmap.core.teaching.steps import Pane, Step
from calcmap.viewer.state.pictures import Tile
from calcmap.viewer.teaching.export import _without
from support.driver import MIDDLE


def inside(greys, tile):
    x, y, side = round(tile.x()), round(tile.y()), round(tile.width())
    return greys[y : y + side, x : x + side]


def test_a_full_hd_window_shows_large_tiles_with_nothing_drawn_over_them(marked):
    marked.window.resize(1920, 1080)
    marked.settle()
    marked.let_the_map_rest()
    greys, neighbours = marked.greys(marked.map), marked.findings.neighbours
    tiles = [marked.map.tile(neighbour) for neighbour in neighbours]
    assert len(tiles) == 30 and np.median([tile.width() for tile in tiles]) >= 96
    for neighbour, tile in zip(neighbours, tiles, strict=True):
        wanted = shrunk_tile(thumbnail_pixels(neighbour.case.thumbnail), round(tile.width()))
        assert neighbour is neighbours[0] or np.array_equal(inside(greys, tile), wanted)
    query, crop = inside(greys, marked.map.tile(None)), marked.state.searching.answer.picture.crop
    assert np.corrcoef(query.ravel(), draw_tile(crop.patch, crop.cluster, len(query)).ravel())[0, 1] > 0.9


def test_one_key_or_zooming_in_gives_the_true_pixels(marked):
    def ground():
        return np.median(inside(marked.greys(marked.map), marked.map.tile(None)))

    marked.let_the_map_rest()
    flattened = ground()
    marked.press("U")
    true = ground()
    marked.press("U")
    assert flattened < 35 < true and ground() == flattened
    marked.wheel(marked.map, marked.map.tile(None).center().toPoint(), 3)
    assert ground() == pytest.approx(true, abs=3)
    marked.press("Space")
    assert ground() == flattened


def test_the_map_keeps_its_zoom_and_centre_when_its_pane_changes(marked):
    marked.wheel(marked.map, QPoint(80, 90), 4)
    marked.drag(marked.map, [QPoint(100, 100), QPoint(130, 110), QPoint(160, 120)])
    before = marked.map.viewpoint
    marked.window.resize(1600, 900)
    marked.settle()
    offset = marked.map.tile(None).center().x() / marked.map.width() - 0.5
    assert before[0] == pytest.approx(1.2**4) and offset == pytest.approx(before[1], abs=0.01)


def test_regions_name_only_terms_that_their_cases_carry_and_wait_for_the_neighbours(marked):
    marked.press("K")
    neighbours, regions = marked.findings.neighbours, marked.map.regions
    assert regions and all(r.term in neighbours[row].case.labels.morphology for r in regions for row in r.cases)
    marked.state.display.set(stage=Stage.TERMS)
    colours = marked.map.grab().toImage()
    assert not marked.map.cards and colours.pixelColor(colours.width() // 2, 30) == colours.pixelColor(0, 0)


def test_the_gallery_finds_a_kind_that_the_map_lacks_and_keeps_outcomes_hidden(marked, site):
    on_the_map = {neighbour.lesion for neighbour in marked.findings.neighbours}
    for neighbour in marked.findings.neighbours:
        for case in site.cases([neighbour.case.id, *neighbour.other_views]):
            site.relabel(case.id, replace(case.labels, pathology=Pathology.BENIGN))
    marked.state.searching.set_options(measure="euclidean", top=5)
    marked.state.libraries.refresh()
    marked.settle()
    marked.push("Gallery")
    marked.let_the_map_rest()
    gallery = marked.workspace.map.gallery
    cards = [card for card in gallery.cards if card.case]
    assert [card.case.labels.pathology for card in cards] == ["malignant"] * 3 + ["benign"] * 3
    assert cards[0].neighbour not in marked.findings.neighbours and cards[0].neighbour.lesion not in on_the_map
    assert len({(card.tile.field.width(), card.square.width()) for card in gallery.cards}) == 1
    assert not any(a.square.intersects(b.square) for a, b in itertools.combinations(gallery.cards, 2))

    marked.click(gallery, gallery.tile(cards[0].neighbour).center().toPoint())
    assert marked.workspace.map.compare.pair.sides[1].caption.startswith("Malignant")
    marked.press("Right")
    assert marked.state.searching.selected is cards[1].neighbour

    marked.state.display.set(stage=Stage.NEIGHBOURS)
    assert not (gallery.cards or gallery.isVisible()) and marked.map.isVisible()
    assert "Malignant" not in marked.workspace.map.compare.pair.sides[1].caption


def test_the_comparison_pairs_numbers_and_is_windowed_enhanced_and_inverted(marked):
    compare, case = marked.workspace.map.compare, marked.findings.neighbours[0].case
    marked.press("C")
    ours, theirs = ([cell.text() for cell in column] for column in compare.numbers.columns)
    assert ours[0] == str(len(marked.document.cluster.calcifications))
    assert theirs[:2] == [str(case.count), f"{case.size_mm[0]:.0f} mm"]

    def middles():
        return np.array([inside(marked.greys(h), QRectF(h.width() / 2, h.height() / 2, 24, 24)) for h in halves])

    halves, start = compare.pair.halves, QPoint(60, 40)
    plain = middles()
    marked.drag(halves[1], [start, start + QPoint(0, 20), start + QPoint(0, 50)])
    assert (middles().mean(axis=(1, 2)) < plain.mean(axis=(1, 2)) - 10).all()
    marked.double_click(halves[0], start)
    marked.press("I")
    assert np.abs(middles() + plain - 255).max() <= 3
    marked.press("I", "X")
    assert (middles().std(axis=(1, 2)) > 1.1 * plain.std(axis=(1, 2))).all()

    marked.wheel(halves[0], start, 2)
    marked.drag(halves[1], [start, start + QPoint(15, 0), start + QPoint(30, 0)], MIDDLE)
    left, right = (half.view for half in halves)
    assert halves[0].zoom > 1.4 and left.points_per_unit == pytest.approx(right.points_per_unit, rel=1e-6)
    assert (left.centre - right.centre).manhattanLength() < 0.1


def test_a_terms_grounds_are_drawn_on_the_querys_side_of_the_comparison(marked):
    halves = marked.workspace.map.compare.pair.halves
    before = [marked.greys(half) for half in halves]
    marked.state.searching.light("grouped")
    marked.settle()
    assert [(marked.greys(half) != was).any() for half, was in zip(halves, before, strict=True)] == [True, False]


def test_a_lesson_carries_the_gallerys_cases_and_an_export_can_leave_them_out(marked, site):
    marked.state.searching.set_options(top=1)
    marked.settle()
    lesson = Lesson.create("Gallery")
    carried = lesson.carry(marked.findings, site)
    step = Step((Pane("image"),), findings=carried)
    lesson.save(replace(lesson.outline, steps=(step,)))
    stored = Lesson(lesson.store).outline.steps[0].findings
    assert [len(stored.nearest_of(kind)) for kind in ("malignant", "benign")] == [3, 3] and len(stored.further) == 5
    assert all(n.case.id in lesson.cases and n.case.case_id.startswith("Case ") for n in stored.further)
    assert len(_without(step, {carried.further[0].case.id}).findings.further) == 4


def test_a_tile_too_small_for_its_cluster_shows_the_most_crowded_part_and_says_so(marked):
    crop = marked.state.searching.answer.picture.crop
    one, spacing = crop.cluster.calcifications[0], crop.patch.spacing
    stray = replace(one, x=one.x + 400, outline=tuple((x + 400, y) for x, y in one.outline))
    wide = replace(crop, cluster=crop.cluster.adding(stray))
    tile = Tile.of(wide, 64, side_mm=20)
    assert all(tile.field.contains(c.x * spacing.x, c.y * spacing.y) for c in crop.cluster.calcifications)
    assert not tile.whole and Tile.of(wide, 64, side_mm=60).whole
