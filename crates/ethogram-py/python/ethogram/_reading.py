"""From whatever holds a log to the native reader."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import Any, Literal, NamedTuple, TypedDict

import pyarrow as pa
import pyarrow.compute as pc

from ethogram import _frames, _native
from ethogram._errors import LogError, SettingError, warn
from ethogram._old_pickles import Habits as Habits  # where those pickles look for it

_FOR_SEQUENCES = {"ignore_case", "finished", "forget_reading", "order_only", "by"}


class Reading(TypedDict, total=False):
    """How to read a log. An ordinary one needs none of these. Each is a command-line flag."""

    case: str | Sequence[str] | None
    action: str | Sequence[str] | None
    time: str | Sequence[str] | None
    end: str | Sequence[str] | None
    time_format: str | None
    session_gap: str | timedelta | None
    context: str | Sequence[str]
    lifecycle: Literal["complete", "all"]
    lifecycle_column: str | None
    where: str | Sequence[str] | Mapping[str, object]
    split: str | None
    count: str | None
    no_header: bool
    files: Literal["joined", "apart", "cases"] | None
    ignore_case: bool
    steps: str | tuple[str, str] | None
    input: Literal["table", "lines"] | None
    sheet: str | None
    skip_lines: int
    finished: bool
    open: str | None
    as_of: str | date | None
    forget_reading: bool


class Columns(TypedDict):
    """What the native reader makes of a table's first rows. Columns are given by position."""

    case: list[int]
    action: int | None
    used: list[int]
    reading: dict[str, Any]
    needs_survey: bool


class Log(NamedTuple):
    native: _native.Log
    ids: _frames.CaseIds | None


def checked(reading: Mapping[str, Any]) -> dict[str, Any]:
    for name in reading.keys() - Reading.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {name!r}")
    return {name: value for name, value in reading.items() if value is not None}


def _names(value: Any) -> str | list[str]:
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return [str(name) for name in value] if several else str(value)


def _conditions(where: Any) -> list[str]:
    if isinstance(where, Mapping):
        return [f"{column}={value}" for column, values in where.items() for value in _listed(values)]
    return _listed(where)


def _listed(value: Any) -> list[str]:
    names = _names(value)
    return [names] if isinstance(names, str) else names


def encoded(reading: Mapping[str, Any]) -> str:
    plain = {name: value for name, value in reading.items() if value is not None}
    for name in plain.keys() & {"ignore_case", "finished", "forget_reading", "no_header"}:
        plain[name] = bool(plain[name])
    for name in plain.keys() & {"case", "action", "time", "end", "steps", "context", "describe"}:
        plain[name] = _names(plain[name])
    if isinstance(plain.get("open"), bool):
        raise SettingError("open takes the name of a column; to say that no case is open, give finished=True")
    for name in plain.keys() & {"open", "as_of", "by", "count", "lifecycle_column"}:
        plain[name] = str(plain[name])
    if "where" in plain:
        plain["where"] = _conditions(plain["where"])
    if isinstance(gap := plain.get("session_gap", ""), timedelta):
        plain["session_gap"] = f"{gap.total_seconds():f}s"
    elif not isinstance(gap, str):
        raise SettingError(f'session_gap takes a timedelta, or text such as "30m", not {gap!r}')
    return json.dumps(plain)


def read(
    data: Any, given: Mapping[str, Any], population: _native.Population | None, threads: int | None
) -> Log:
    if type(data).__module__.startswith("pyspark."):
        raise TypeError("a Spark DataFrame goes to ethogram.spark.fit, assign or forecast")
    if paths := paths_in(data):
        log = Log(_native.read_files(paths, encoded(given), population, threads), None)
    elif holds_sequences(data):
        general = {name: given[name] for name in given.keys() & _FOR_SEQUENCES}
        for name in (name for name in given.keys() - _FOR_SEQUENCES if given[name]):
            raise SettingError(f"{name} is for tables; sequences hold only actions")
        log = _table(_events(data), {**general, "sequences": True}, population, threads)
    else:
        log = _table(_frames.columns_of(data), given, population, threads)
    warn(log.native.notes())
    return log


def paths_in(data: Any) -> list[Any]:
    paths = data if isinstance(data, list | tuple) else [data]
    return list(paths) if all(isinstance(path, str | os.PathLike) for path in paths) else []


def holds_sequences(data: object) -> bool:
    kind = type(data).__name__
    return isinstance(data, list | tuple) or kind in ("Series", "ndarray") or kind.endswith("Array")


def _events(sequences: Any) -> list[tuple[str, Any]]:
    """One case for each sequence, numbered from 0."""
    try:
        column = sequences.to_arrow() if _frames.frames_of(sequences) == "polars" else sequences
        if not isinstance(column, pa.Array | pa.ChunkedArray):
            column = pa.array([_plain(sequence) for sequence in column], from_pandas=True)
        if pa.types.is_null(column.type):
            column = column.cast(pa.list_(pa.string()))
        return [("case", pc.list_parent_indices(column)), ("action", pc.list_flatten(column))]
    except pa.ArrowException as error:
        raise LogError("each sequence must be a list of actions, all text or all numbers") from error


def _plain(sequence: Any) -> Any:
    """Arrow takes no pandas, polars or Arrow column for a list."""
    if not _frames.frames_of(sequence):
        return sequence
    return _frames.as_arrow(sequence).to_pylist()


def _table(
    columns: list[tuple[str, Any]],
    reading: Mapping[str, Any],
    population: _native.Population | None,
    threads: int | None,
) -> Log:
    """Only the columns that are read are converted, since Python objects are slow."""
    names, options = [name for name, _ in columns], encoded(reading)
    heads = [_frames.as_arrow(_frames.head(column, _native.SAMPLE_ROWS)) for _, column in columns]
    found = columns_in(pa.table(heads, names=names), options, population)
    case = found["case"][0] if len(found["case"]) == 1 else None
    ids = None if case is None else _frames.CaseIds(columns[case][1])
    arrays = [
        ids.array if ids and place == case else _frames.as_arrow(columns[place][1]) for place in found["used"]
    ]
    table = pa.table(arrays, names=[names[place] for place in found["used"]])
    renamed = found["reading"].keys() & {"session_gap", "files"} or found["action"] is None
    return Log(_native.read_table(table, options, population, threads), None if renamed else ids)


def columns_in(head: pa.Table, reading: str, population: _native.Population | None) -> Columns:
    batch = pa.record_batch([column.combine_chunks() for column in head.columns], names=head.column_names)
    found: Columns = json.loads(_native.columns(batch, reading, population))
    return found
