"""Brings a population that release 0.1.0 pickled up to date."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from ethogram import _native


class Habits(NamedTuple):
    """How the fitted log was read. That release kept it beside the model, and not in it."""

    given: Mapping[str, Any]
    roles: Mapping[str, list[str]]


def with_reading(text: str, habits: Habits) -> str:
    """The model in today's format, with the habits as its reading."""
    from ethogram._reading import encoded

    reading = json.loads(encoded({**habits.given, **habits.roles}))
    for name in reading.keys() & {"case", "time"}:
        reading[name] = ",".join(reading[name]).split(",")
    if isinstance(reading.get("action"), list):
        reading["action"] = ",".join(reading["action"])
    if reading.get("time") == ["none"]:
        reading.update(time=[], file_order=True)
    if "steps" in reading:
        first, _, last = reading["steps"][0].partition(":")
        reading["steps"] = {"first": first, "last": last}
    return json.dumps({**json.loads(_native.Population(text).to_json()), "reading": reading})
