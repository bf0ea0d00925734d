"""Python values as the text that a log would have for them."""

import math
from collections.abc import Iterable, Mapping
from typing import Any


def action_names(actions: Iterable[object]) -> list[str]:
    """One name, or several. Missing ones are passed over."""
    return [actions] if isinstance(actions, str) else [name for action in actions if (name := text(action))]


def text_pairs(values: Mapping[str, object] | None) -> list[tuple[str, str]]:
    return [(text(name), text(value)) for name, value in (values or {}).items()]


def text(value: Any) -> str:
    """A single value as it reads in a table."""
    value = value.item() if hasattr(value, "item") else value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def text_or_none(value: object) -> str | None:
    return None if value is None else text(value)
