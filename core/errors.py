"""The errors that users are meant to read."""

import errno
import logging
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger("calcmap")
log.addHandler(logging.NullHandler())

_OPENCV_NO_MEMORY = -4  # cv2.Error.StsNoMem, without the time that OpenCV takes to import


class CalcMapError(Exception):
    """Bad input or a refused request. The message is one line for the user."""


class SpacingNeededError(CalcMapError):
    """The image records no pixel spacing, and CalcMap never guesses one."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name}: the file has no pixel spacing; give it in millimetres with --spacing")


class OutOfMemoryError(CalcMapError):
    """Nothing is wrong with the file, so nothing may be put aside as damaged for it."""

    def __init__(self, name: object) -> None:
        super().__init__(f"{name}: there is not enough memory for it; close other programs, and try again")


def is_out_of_memory(error: BaseException) -> bool:
    """Python, the system and OpenCV each have a way of their own to say so, and a parser may wrap any of them."""
    by_opencv = type(error).__module__ == "cv2" and getattr(error, "code", None) == _OPENCV_NO_MEMORY
    by_system = isinstance(error, OSError) and error.errno == errno.ENOMEM
    wrapped = error.__cause__ is not None and is_out_of_memory(error.__cause__)
    return isinstance(error, MemoryError | OutOfMemoryError) or by_opencv or by_system or wrapped


@contextmanager
def accessing(name: object, failure: str, *also: type[Exception]) -> Iterator[None]:
    """Turn what the file system raises, and `also`, into one line that names the file and the cause.

    Anything else is a fault of the program, and passes through.
    """
    try:
        yield
    except OutOfMemoryError:
        raise
    except CalcMapError as error:
        if str(error).startswith(str(name)):
            raise
        raise CalcMapError(f"{name}: {error}") from error
    except Exception as error:
        if is_out_of_memory(error):
            raise OutOfMemoryError(name) from error
        if not isinstance(error, (OSError, *also)):
            raise
        if not isinstance(error, OSError):
            log.warning(failure, exc_info=error)
        cause = getattr(error, "strerror", None) or " ".join(str(error).split()) or type(error).__name__
        raise CalcMapError(f"{name}: {failure} ({cause[:200]})") from error


@contextmanager
def blaming(name: object, failure: str) -> Iterator[None]:
    """For parsing alone: a damaged file can make a parser raise anything. Where it was raised is logged."""
    with accessing(name, failure, Exception):
        yield


@contextmanager
def passing_over_damage() -> Iterator[None]:
    """As `suppress(CalcMapError)`, but a lack of memory says nothing of the file, and so is raised."""
    try:
        yield
    except OutOfMemoryError:
        raise
    except CalcMapError:
        pass
