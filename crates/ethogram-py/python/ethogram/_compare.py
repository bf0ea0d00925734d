import json
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, Unpack

import pyarrow as pa

from ethogram import _reading
from ethogram._errors import warn, whole
from ethogram._frames import as_frame, frames_of
from ethogram._reading import Reading
from ethogram._results import Report

_TEXTS = ("group", "respect", "from", "to")
_NUMBERS = ("value", "others", "size", "low", "high", "p_value")


@dataclass(frozen=True, eq=False)
class Comparison:
    """Where some groups of cases differ. A notebook shows its page."""

    groups: dict[str, int]
    """Each group's number of cases."""
    differences: Any
    """A table, the strongest first. ``size`` is ``value`` less ``others``, within ``low`` and ``high``."""
    tests: int
    """The number of tests that were corrected for."""
    report: Report = field(repr=False)

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


def compare(
    data: Any,
    by: str,
    *,
    out: str | PathLike[str] | None = None,
    force: bool = False,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Comparison:
    """Says whether given groups of cases differ, and where.

    Args:
        data: A log, as ``fit`` takes it.
        by: A column, ``"does:ACTION"``, or a period such as ``"began:month"`` or ``"began:2024-03-01"``.
        out: Where to write the page with the difference graph.
        force: Whether that may replace a file.
        threads: All cores by default. It never changes a result.
        reading: See ``Reading``.
    """
    threads = None if threads is None else whole("threads", threads, 1)
    log = _reading.read(data, {**_reading.checked(reading), "by": by}, None, threads)
    text, notice, page = log.native.compare(out, force, threads)
    warn([f"{notice}; if no case is open, say so with finished=True"] if notice else [])
    found = json.loads(text)
    rows = [{**own, "low": own["interval"][0], "high": own["interval"][1]} for own in found["differences"]]
    columns = {**dict.fromkeys(_TEXTS, pa.string()), **dict.fromkeys(_NUMBERS, pa.float64())}
    table = pa.RecordBatch.from_pylist(rows, pa.schema(columns))
    return Comparison(
        {group["name"]: group["cases"] for group in found["groups"]},
        as_frame(table, frames_of(data) or "pyarrow"),
        found["tests"],
        Report(page),
    )
