"""Fit, assign and forecast over a PySpark DataFrame, for logs that outgrow one machine.

Spark groups and schedules, and the native code reads, assigns and counts each partition. The
``ethogram`` package must be installed on the executors.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain
from typing import Any, Unpack

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import (
    CalendarIntervalType,
    DateType,
    NumericType,
    TimestampType,
    YearMonthIntervalType,
)

from ethogram import _native, _population, _reading
from ethogram._errors import EmptyLogError, SettingError, warn, whole
from ethogram._population import Method, Population
from ethogram._reading import Reading
from ethogram._values import action_names

__all__ = ["assign", "fit", "forecast"]

_ROW, _KEY = "_ethogram_row", "_ethogram_key"
# Spark's own default, for platforms on which spark.sql.shuffle.partitions is "auto".
_PARTITIONS = 200
# Spark must know the columns of the native assignments before it computes any.
_ASSIGNMENTS = {
    "case": "string",
    "type": "string",
    "probability": "double",
    "surprise": "double",
    "open": "double",
}
_FORECASTS = {"case": "string", "step": "long", "type": "string", "probability": "double", "next": "string"}


def fit(
    frame: DataFrame,
    *,
    types: int | None = None,
    method: Method = "mixture",
    bandwidth: float | None = None,
    pace: bool = True,
    seed: int = 0,
    sample: int = 1_000_000,
    partitions: int | None = None,
    **reading: Unpack[Reading],
) -> Population:
    """Finds the types and decision points in a sample, and counts their shares and weights in all the data.

    The driver holds the sample and the counts, and never the log. The frame is read four times, so
    cache it if that is costly.

    Args:
        frame: One event a row.
        types, method, bandwidth, pace, seed: As in ``ethogram.fit``.
        sample: The most events in the sample, which is of whole cases, chosen by a hash of their ids.
        partitions: How many parts the cases are spread over. By default, ``spark.sql.shuffle.partitions``.
        reading: See ``ethogram.Reading``. ``steps`` and ``ignore_case`` are not supported.
    """
    given = _reading.checked(reading)
    if given.get("ignore_case"):
        raise SettingError("to fit on Spark, use lower() in place of ignore_case")
    events = _Events(frame, given, None)
    warn(events.survey())
    sampled = events.sample(whole("sample", sample, 1), whole("seed", seed))
    # The model must remember the file's order only if the user asked for it.
    options = {**events.options, "time": events.reading.get("time", given.get("time"))}
    found = _population.fit_with(sampled, options, types, method, bandwidth, pace, seed, None)._native
    text = found.to_json()

    def count(log: _native.Log, _: object) -> pa.RecordBatch:
        return _native.Population(text).tally(log, 1)

    counts = events.map(count, {"key": "string", "count": "long"}, partitions)
    total = counts.groupBy("key").agg(F.sum("count").alias("count")).toArrow()
    native = found.recount(total["key"].to_pylist(), total["count"].to_pylist())
    return Population(native, None, "pyarrow", None)


def assign(
    population: Population, frame: DataFrame, *, partitions: int | None = None, **reading: Unpack[Reading]
) -> DataFrame:
    """The ``case``, ``type``, ``probability``, ``surprise`` and ``open`` of each case, in no set order.

    Like any DataFrame, it is computed when it is used. Only the last time and the lifecycle stages of the
    whole frame are looked up at once, where they matter.
    """

    def place(log: _native.Log, model: Any) -> pa.RecordBatch:
        return model.assign(log, 1).table()

    return _by_case(population, frame, place, _ASSIGNMENTS, partitions, reading)


def forecast(
    population: Population,
    frame: DataFrame,
    *,
    outcomes: Iterable[object] = (),
    each_step: bool = False,
    partitions: int | None = None,
    **reading: Unpack[Reading],
) -> DataFrame:
    """The rows of ``Population.forecast``, in no set order. It is computed as ``assign`` is."""
    names, each_step = action_names(outcomes), bool(each_step)
    figures = population._native.forecast_figures(names, each_step)

    def foresee(log: _native.Log, model: Any) -> pa.RecordBatch:
        return model.forecast(log, names, each_step, 1)[0]

    columns = {**_FORECASTS, **dict.fromkeys(figures, "double")}
    return _by_case(population, frame, foresee, columns, partitions, reading)


def _by_case(
    population: Population,
    frame: DataFrame,
    work: Callable[[_native.Log, _native.Population | None], pa.RecordBatch],
    columns: Mapping[str, str],
    partitions: int | None,
    reading: Mapping[str, Any],
) -> DataFrame:
    try:
        events = _Events(frame, _reading.checked(reading), population._native)
    except EmptyLogError:
        return frame.sparkSession.createDataFrame([], _schema(columns)).toDF(*columns)
    if events.needs_survey:
        events.survey()
    rows = events.map(work, columns, partitions)
    return rows if events.case_type is None else rows.withColumn("case", rows["case"].cast(events.case_type))


@lru_cache(maxsize=1)
def _model(text: str) -> _native.Population:
    """A worker keeps the model, with what its forecasts have prepared, from one partition to the next."""
    return _native.Population(text)


def _schema(columns: Mapping[str, str]) -> str:
    """The columns are numbered, since a name may hold anything."""
    return ", ".join(f"c{place} {kind}" for place, kind in enumerate(columns.values()))


def _local(schema: pa.Schema, zone: str) -> pa.Schema:
    """Spark keeps no zone with a timestamp, so the session's gives the local time."""

    def zoned(field: Any) -> Any:
        is_instant = pa.types.is_timestamp(field.type) and field.type.tz
        return field.with_type(pa.timestamp(field.type.unit, zone)) if is_instant else field

    return pa.schema(map(zoned, schema))


class _Events:
    """A frame's columns that are read, with each row's case key and place."""

    def __init__(
        self, frame: DataFrame, reading: Mapping[str, Any], population: _native.Population | None
    ) -> None:
        if not isinstance(frame, DataFrame):
            raise TypeError(f"ethogram.spark takes a Spark DataFrame, not {type(frame).__module__}'s")
        names = frame.columns
        self.zone = frame.sparkSession.conf.get("spark.sql.session.timeZone") or "UTC"

        def column(place: int) -> Column:
            return F.col("`" + names[place].replace("`", "``") + "`")

        # Spark cannot hand intervals of months to Arrow, even those that are not read.
        for place, field in enumerate(frame.schema):
            if isinstance(field.dataType, CalendarIntervalType | YearMonthIntervalType):
                frame = frame.withColumn(field.name, column(place).cast("string"))
        head = frame.limit(_native.SAMPLE_ROWS).toArrow()
        found = _reading.columns_in(head, _reading.encoded(reading), population)
        if found["action"] is None:
            raise SettingError("on Spark, give each event a row: unpivot() steps, or explode() paths")
        if not found["case"]:
            raise SettingError("on Spark, the case must be a column of its own; select() it, and give case=")
        self.model = None if population is None else population.to_json()
        self.reading, self.needs_survey = found["reading"], found["needs_survey"]
        # Settled once, so that no partition decides otherwise.
        self.options = {**reading, "time": "none", **self.reading, "forget_reading": True}

        case_type = frame.schema[found["case"][0]].dataType
        numbered = (
            len(found["case"]) == 1
            and isinstance(case_type, NumericType | DateType | TimestampType)
            and "session_gap" not in self.reading
        )
        self.case_type = case_type if numbered else None

        # Ids that the reader takes for one must meet in one partition.
        trimmed = F.lit(_native.trimmed())
        cases = [
            F.nullif(F.btrim(column(place).cast("string"), trimmed), F.lit("")) for place in found["case"]
        ]
        key, row = F.concat_ws("\x1f", *cases), F.monotonically_increasing_id()
        self.names = [names[place] for place in found["used"]]
        self.rows = frame.select(*map(column, found["used"]), key.alias(_KEY), row.alias(_ROW))
        self.in_cases = self.rows.where(F.col(_KEY) != "")

    def survey(self) -> list[str]:
        """Learns what no partition knows of the whole log, and says what is left out of it."""
        options = _reading.encoded(self.options)

        def look(stream: pa.RecordBatchReader, model: _native.Population | None) -> pa.RecordBatch:
            return pa.record_batch({"survey": [_native.survey(stream, options, model)]})

        parts = self._each_partition(self.rows, look, {"survey": "string"}).collect()
        total, left_out = _native.add_surveys([part["survey"] for part in parts])
        self.options["whole"] = json.loads(total)
        return left_out

    def sample(self, most: int, seed: int) -> pa.Table:
        """The cases with the lowest hashes, in an order that no partitioning changes."""
        # Eight levels to each doubling, so a few hundred counts place the cut within 9% of the bound.
        level = F.ceil(8 * F.log2(F.pmod(F.xxhash64(_KEY, F.lit(str(seed))), F.lit(2**62)) + 1))
        taken, cut = 0, None
        for rung, count in sorted(self.in_cases.groupBy(level).count().collect()):
            if (taken := taken + count) <= most:
                cut = rung
            elif cut is None:
                raise SettingError(
                    f"the first cases drawn have {taken} rows, over the sample's {most}; raise sample"
                )
        table = self.in_cases.where(level <= (cut or 0)).toArrow()
        table = table.sort_by([(_KEY, "ascending"), (_ROW, "ascending")]).select(self.names)
        return table.cast(_local(table.schema, self.zone))

    def map(
        self,
        work: Callable[[_native.Log, _native.Population | None], pa.RecordBatch],
        columns: Mapping[str, str],
        partitions: int | None,
    ) -> DataFrame:
        """Runs ``work`` on each partition of whole cases."""
        options = _reading.encoded(self.options)

        def read(stream: pa.RecordBatchReader, model: _native.Population | None) -> pa.RecordBatch:
            return work(_native.read_table(stream, options, model, 1), model)

        # A stated count keeps Spark from joining partitions by their compressed size.
        stated = self.rows.sparkSession.conf.get("spark.sql.shuffle.partitions") or ""
        default = int(stated) if stated.isdigit() else _PARTITIONS
        count = default if partitions is None else whole("partitions", partitions, 1)
        return self._each_partition(
            self.in_cases.repartition(count, _KEY).sortWithinPartitions(_ROW), read, columns
        )

    def _each_partition(
        self,
        rows: DataFrame,
        work: Callable[[pa.RecordBatchReader, _native.Population | None], pa.RecordBatch],
        columns: Mapping[str, str],
    ) -> DataFrame:
        names, text, zone = self.names, self.model, self.zone

        def run(batches: Any) -> Iterator[pa.RecordBatch]:
            batches = (batch.cast(_local(batch.schema, zone)).rename_columns(names) for batch in batches)
            for first in batches:
                stream = pa.RecordBatchReader.from_batches(first.schema, chain([first], batches))
                try:
                    result = work(stream, None if text is None else _model(text))
                except EmptyLogError:
                    return
                fields = [
                    (f"c{place}", pa.string() if field.type == pa.large_string() else field.type)
                    for place, field in enumerate(result.schema)
                ]
                yield result.rename_columns([name for name, _ in fields]).cast(pa.schema(fields))

        # mapInArrow takes a dot in a name for a path, so the columns travel by number.
        numbered = rows.drop(_KEY, _ROW).toDF(*map(str, range(len(names))))
        return numbered.mapInArrow(run, _schema(columns)).toDF(*columns)
