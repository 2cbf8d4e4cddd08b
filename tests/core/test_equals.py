import inspect
import pkgutil
from importlib import import_module

import numpy as np
import pytest

from calcmap.core import opencv
from support.equals import learning_equals, opencv_equals

OPENCV = opencv_equals()


@pytest.mark.parametrize("equal", OPENCV + learning_equals(), ids=lambda equal: equal.name)
def test_the_faster_way_gives_what_the_usual_package_gives(equal):
    ours, theirs = (np.asarray(equal.compared(way()), float) for way in (equal.ours, equal.theirs))
    assert ours.size and ours.shape == theirs.shape
    assert np.abs(ours - theirs).max() <= equal.within


def test_every_use_of_opencv_has_its_equal():
    modules = [import_module(f"{opencv.__name__}.{module.name}") for module in pkgutil.iter_modules(opencv.__path__)]
    functions = {
        name
        for module in modules
        for name, member in vars(module).items()
        if inspect.isfunction(inspect.unwrap(member)) and member.__module__ == module.__name__ and name[0] != "_"
    }
    assert functions - {"square"} == {equal.name.split(",")[0] for equal in OPENCV}  # a square is NumPy's
