import subprocess
import sys
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from calcmap.core.api import Box, Spacing
from calcmap.core.marks.autosave import recall_marks
from calcmap.core.marks.merge import merge_clusters, merge_marks
from calcmap.core.marks.model import AcceptedTerm, Calcification, Cluster, Marks, Region


def cluster(place):
    specks = tuple(Calcification(100 * place + n, 5, ((0, 0), (1, 0), (0, 1))) for n in range(3))
    return Cluster(Region.of(Box(100 * place, 0, 100 * place + 50, 50)), specks, lesion=str(place))


EDITS = {
    "keep": lambda c: c,
    "delete": lambda c: None,
    "term": lambda c: replace(c, terms=(AcceptedTerm("round", False),)),
    "click": lambda c: c.removing(c.calcifications[0]),
    "link": lambda c: replace(c, lesion=f"other {c.lesion}"),
    "redraw": lambda c: c.moved(shift=(4, 4)),
    "redraw and link": lambda c: replace(c.moved(shift=(4, 4)), lesion=f"other {c.lesion}"),
}


@given(st.lists(st.tuples(st.sampled_from(list(EDITS)), st.booleans()), max_size=6))
def test_edits_to_different_clusters_all_stand(edits):
    base = tuple(map(cluster, range(len(edits))))

    def edited(*sides):
        changed = (EDITS[name](old) if side in sides else old for old, (name, side) in zip(base, edits, strict=True))
        return (*filter(None, changed), *(cluster(10 + side) for side in sides))

    assert merge_clusters(base, edited(False), edited(True)) == edited(False, True)


def test_edits_to_one_cluster_are_combined_and_outlast_its_deletion():
    old = cluster(0)
    first, second, third = old.calcifications
    ours, theirs = EDITS["term"](old.removing(first)), EDITS["link"](old.removing(second))
    (merged,) = merge_clusters((old,), (ours,), (theirs,))
    assert (merged.calcifications, len(merged.rejected)) == ((third,), 2)
    assert (merged.terms, merged.lesion) == (ours.terms, theirs.lesion)
    assert merge_clusters((old,), (), (ours,)) == merge_clusters((old,), (ours,), ()) == (ours,)


def test_a_corrected_spacing_outlasts_another_windows_save():
    base = Marks("image", 9, 9, Spacing(0.1, 0.1))
    drawn, corrected = replace(base, clusters=(cluster(0),)), replace(base, spacing=Spacing(0.05, 0.05))
    both = replace(corrected, clusters=drawn.clusters)
    assert merge_marks(base, drawn, corrected) == merge_marks(base, corrected, drawn) == both


_SAVER = """
import sys
from dataclasses import replace
from calcmap.core.marks.autosave import remember_marks
from calcmap.core.marks.model import Cluster, Marks, Region, Shape
print(flush=True), input()
base, y = Marks("image", 900, 900, None), int(sys.argv[1])
for x in range(0, 400, 10):
    ours = replace(base, clusters=(*base.clusters, Cluster(Region(Shape.BOX, ((x, y), (x + 5, y + 5))))))
    remember_marks(ours, base)
    base = ours
"""


def test_processes_that_save_at_once_lose_nothing():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    savers = [subprocess.Popen([sys.executable, "-c", _SAVER, y], **pipes) for y in ("0", "50")]
    for saver in savers:
        saver.stdout.readline()
    for saver in savers:
        saver.stdin.write(b"\n")
        saver.stdin.flush()
    for saver in savers:
        saver.communicate()
    assert len(recall_marks("image").clusters) == 80
