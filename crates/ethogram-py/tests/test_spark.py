"""On a real Spark with two executor processes, all on loopback."""

import json
import os
import sys
from datetime import datetime

import ethogram
import ethogram.spark
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pyspark.sql import SparkSession
from sklearn.metrics import confusion_matrix


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1", SPARK_SCALA_VERSION="2.13")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.executor.memory": "600m",
        "spark.local.dir": str(tmp_path_factory.mktemp("spark")),
        "spark.sql.shuffle.partitions": 4,
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
    }
    session = SparkSession.builder.master("local-cluster[2,1,600]").config(map=settings).getOrCreate()
    yield session
    session.stop()


def collected(frame):
    return pl.DataFrame(frame.toArrow()).sort("case")


def assert_same(placed, alone):
    assert_frame_equal(placed.select(alone.columns), alone.sort("case"))


def saved(population, tmp_path):
    population.save(tmp_path / "model.json", force=True)
    return (tmp_path / "model.json").read_text()


def assert_same_model(spread, alone, tmp_path):
    """Spark counts arrivals by the minute, so their rates are only close."""
    ours, theirs = (json.loads(saved(population, tmp_path)) for population in (spread, alone))
    rates = [own.pop("arrivals")["rates"][-1][1] for own in (ours, theirs)]
    assert ours == theirs and rates[0] == pytest.approx(rates[1], rel=0.1)


def test_types_agree_with_one_machine_however_the_log_is_partitioned(spark, generated, tmp_path):
    # One action is too rare for the sample.
    rare = pl.when(pl.col("step") == 99_999).then(pl.lit("rare")).otherwise("action")
    log = (
        generated.drop("type").with_row_index("step").with_columns(pl.col("step").cast(pl.Int64), action=rare)
    )
    alone, frame = ethogram.fit(log), spark.createDataFrame(log.to_arrow())
    spread = ethogram.spark.fit(frame, sample=30_000, partitions=1)
    shuffled = ethogram.spark.fit(frame.repartition(7), sample=30_000, partitions=5)
    assert saved(spread, tmp_path) == saved(shuffled, tmp_path)

    placed = collected(ethogram.spark.assign(spread, frame.repartition(3, "action")))
    assert_same(placed, spread.assign(log))
    agreeing = confusion_matrix(alone.assignments.sort("case")["type"], placed["type"]).max(axis=1).sum()
    assert len(spread.types) == len(alone.types) and agreeing >= 0.99 * len(placed)
    # The cases were counted by the sample's models, and are placed by those of all the data.
    assert {kind.name: kind.weight for kind in spread.types} == pytest.approx(
        dict(placed["type"].value_counts().rows()), rel=0.01
    )
    assert sum(edge.weight for kind in spread.types for edge in kind.edges) == len(log) + len(placed)
    assert any(edge.target == "rare" for kind in spread.types for edge in kind.edges)
    assert spark.sparkContext._jsc.sc().getExecutorMemoryStatus().size() == 3, "the driver and two executors"


def test_rules_and_waits_are_counted_as_on_one_machine(spark, ward, tmp_path):
    log = pl.read_csv(ward, try_parse_dates=True)
    ordered = log.sort(pl.col(log.columns[0]).cast(pl.String), maintain_order=True)
    spread = ethogram.spark.fit(spark.createDataFrame(log.to_arrow()), partitions=3)
    assert_same_model(spread, ethogram.fit(ordered), tmp_path)


def test_a_case_and_a_lifecycle_mean_the_same_in_every_partition(spark):
    rows = [
        ("a", "wash", "start"),
        (" a\u00a0", "wash", "COMPLETE"),
        ("a", "dry", "start"),
        (None, "dry", None),
    ]
    rows += [(name, action, "start") for name in "bcdef" for action in ("wash", "dry")]
    frame = spark.createDataFrame(rows, "`case.id` string, action string, lifecycle string")
    with pytest.warns(ethogram.EthogramWarning, match="left out: (1 .* no case|6 .* another lifecycle)"):
        population = ethogram.spark.fit(frame, case="case.id", types=1, partitions=8)
    edges = {(edge.source, edge.target): edge.weight for edge in population.types[0].edges}
    assert edges == {(None, "wash"): 1, ("wash", "dry"): 1, (None, "dry"): 5, ("dry", None): 6}
    assert [ethogram.spark.assign(population, part).count() for part in (frame, frame.limit(0))] == [6, 0]
    with pytest.raises(ethogram.LogError, match="no column"):
        ethogram.spark.fit(frame, case="patient")


def test_the_reading_is_remembered_as_on_one_machine(spark, tmp_path):
    rows = [
        (f"u{user}", page, datetime(2024, 1, 1 + day + user, 9, minute), "start" if minute else "complete")
        for user in range(6)
        for day in range(2)
        for minute, page in enumerate(["home", "read", "home", "leave"])
    ]
    log = pl.DataFrame(rows, schema=["who", "page", "at", "lifecycle"], orient="row")
    frame, reading = spark.createDataFrame(log.to_arrow()), {"case": "who", "session_gap": "30m"}
    with pytest.warns(ethogram.EthogramWarning, match="12 events at another lifecycle stage"):
        spread = ethogram.spark.fit(frame, partitions=3, **reading)
        assert_same_model(spread, ethogram.fit(log, **reading), tmp_path)
        assert_same(collected(ethogram.spark.assign(spread, frame)), spread.assign(log))

    # Most partitions end before this export, and the whole log does not.
    early = ethogram.spark.assign(spread, frame.where("who = 'u0' or who = 'u5'"), as_of="2024-01-04")
    with pytest.raises(Exception, match="before the last event, at 2024-01-07"):
        early.collect()


def test_the_docs_example_runs(spark, run_examples, tmp_path):
    # Spark resolves a relative path against the folder that it was started in.
    paths = {f'"{name}': f'"{tmp_path}/{name}' for name in ("fixtures/", "types.", "forecasts.")}
    names = run_examples("docs/spark.md", paths)
    assert len(names["population"].types) == 2
    for name in "types.parquet", "forecasts.parquet":
        assert len(pl.read_parquet(tmp_path / name / "*.parquet")) == 240


def test_unused_intervals_and_automatic_partitions_do_no_harm(spark, monkeypatch):
    rows = spark.createDataFrame([(1, "a"), (1, "b"), (2, "a")], "case int, action string")
    frame = rows.selectExpr("*", "interval 2 months as plan", "interval 3 days as grace")
    # Only Databricks lets the setting be "auto".
    settings = type(spark.conf)
    stated = settings.get
    monkeypatch.setattr(
        settings, "get", lambda own, key, *rest: "auto" if "shuffle.part" in key else stated(own, key, *rest)
    )
    monkeypatch.setattr(ethogram.spark, "_PARTITIONS", 2)
    assert ethogram.spark.assign(ethogram.spark.fit(frame), frame).count() == 2


@pytest.mark.parametrize("each_step", [False, True])
def test_forecasts_are_those_of_one_machine(spark, population, ward, each_step):
    events = pl.read_csv(ward).head(2000)
    arguments = {"outcomes": ["check dose"], "each_step": each_step}
    spread = ethogram.spark.forecast(population, spark.createDataFrame(events.to_arrow()), **arguments)
    assert_frame_equal(collected(spread).sort("case", "step"), population.forecast(events, **arguments))
