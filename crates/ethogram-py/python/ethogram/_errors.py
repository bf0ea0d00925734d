import os
import sys
import warnings
from collections.abc import Iterable
from types import FrameType


class EthogramError(ValueError):
    """The base of Ethogram's errors. Trouble with a file itself is an ``OSError``."""


class LogError(EthogramError):
    """The data cannot be read as a log, or can be read in more than one way."""


class EmptyLogError(LogError):
    """The data holds no events."""


class ModelError(EthogramError):
    """A model file is damaged, or describes something that no agent could follow."""


class SettingError(EthogramError):
    """An argument is out of range, or does not suit the data."""


class BlockedError(EthogramError):
    """Every way on is forbidden to an agent. It is as it was."""


class NoLogError(SettingError, AttributeError):
    """A population was asked about a log that it does not hold."""


class EthogramWarning(UserWarning):
    """Something was left out or assumed."""


def warn(notes: Iterable[str]) -> None:
    """Warns at the first caller outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame, level = frame.f_back, level + 1
    for note in notes:
        warnings.warn(note, EthogramWarning, stacklevel=level)


def whole(name: str, value: int, least: int = 0) -> int:
    """A whole number, which may be one of NumPy's."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= value < 2**64:
        raise SettingError(f"{name} must be a whole number, {least} or more, not {value!r}")
    return int(value)
