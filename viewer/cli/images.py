"""info, render and detect."""

from argparse import Namespace
from dataclasses import astuple

import imagecodecs

from calcmap.core.detection.proposals import OFFERED_FROM, Survey, propose, survey
from calcmap.core.detection.regions import mark_region
from calcmap.core.files.atomic import refuse_to_overwrite, write_atomically
from calcmap.core.imaging.formats import open_image
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.marks.document import marks_of, save_marks
from calcmap.core.report import aligned, counted
from calcmap.viewer.cli.output import complain, emit, say


def info(options: Namespace) -> None:
    image = open_image(options.image)
    frame = image.frame()  # a truncated file has a whole header
    spacing = image.spacing
    facts: dict[str, object] = {
        "rows": image.rows,
        "columns": image.columns,
        "frames": image.frames.count,
        "spacing_mm": [spacing.x, spacing.y] if spacing else None,
        "spacing_source": spacing.source if spacing else None,
        "side": image.side,
        "view": image.view,
        "acquisition": image.acquisition,
        "for_processing": image.for_processing,
        "negative": frame.negative,
        "not_a_mammogram": image.not_a_mammogram,
    }
    if options.json:
        emit(facts)
    else:
        facts["spacing_mm"] = spacing
        facts["negative"] = "yes, by its pixels, so it is read as its positive" if frame.negative else "no"
        if not image.not_a_mammogram:
            del facts["not_a_mammogram"]
        say(
            aligned(
                [
                    [key.replace("_", " "), "not recorded" if value is None else str(value)]
                    for key, value in facts.items()
                ]
            )
        )


def say_which_frame(image: Mammogram, frame: int | None) -> None:
    if frame is None and image.frames.count > 1:
        complain(
            f"{image.name}: has {image.frames.count} frames;"
            f" this is frame {image.frames.middle}, and --frame chooses another"
        )


def render(options: Namespace) -> None:
    refuse_to_overwrite(options.out, options.image)
    picture = open_image(options.image).frame(options.frame).render()
    fast = {"level": 1, "filter": imagecodecs.PNG.FILTER.SUB}
    write_atomically(options.out, bytes(imagecodecs.png_encode(picture, **fast)))


def detect(options: Namespace) -> None:
    image = open_image(options.image, options.spacing)
    say_which_frame(image, options.frame)
    if options.box:
        marked = [mark_region(image, options.box, options.frame)]
        inside = propose(list(marked[0].calcifications), image.known_spacing(), marked[0].region.box)
        found = Survey(marked[0].calcifications, tuple(inside))
    else:
        found, marked = survey(image, options.frame), []
    offered = [proposal for proposal in found.proposals if proposal.score >= OFFERED_FROM]
    if options.save:
        refuse_to_overwrite(options.save, options.image)
        marked = marked or [mark_region(image, proposal.box, options.frame) for proposal in offered]
        save_marks(options.save, marks_of(image, tuple(marked)))
    if options.json:
        calcifications = [{"x": c.x, "y": c.y, "score": c.score} for c in found.calcifications]
        emit(
            {
                "calcifications": calcifications,
                "clusters": [{"box": astuple(p.box), "score": p.score} for p in offered],
            }
        )
    else:
        say(f"{counted(len(found.calcifications), 'calcification')}, {counted(len(offered), 'cluster')}")
        for proposal in offered:
            say(f"--box {proposal.box}  (score {proposal.score:.1f})")
