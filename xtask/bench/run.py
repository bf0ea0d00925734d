"""The parts of `cargo xtask bench` that time the command line and Python. Each prints Markdown tables."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from math import nan
from pathlib import Path
from timeit import timeit

import ethogram
import peers
import polars as pl
import r4pm
from logs import Shape, as_csv, in_every_format
from measure import Cost, cost, heading, output, race, row, scratch, seconds

HERE = Path(__file__).resolve().parent
WARD = HERE.parents[1] / "fixtures" / "ward.csv"
USUAL = Shape(types=5, actions=30, length=20, cases=250_000)
SHAPES = {
    "2 million cases of 3 events": Shape(4, 20, 3, 2_000_000),
    "8 cases of a million events": Shape(2, 30, 1_000_000, 8),
    "50,000 actions": Shape(4, 50_000, 30, 100_000),
    "100 types": Shape(100, 60, 40, 100_000),
}


def fit(log: Path, *flags: object) -> Callable[[], object]:
    return lambda: output("fit", log, "--out", scratch(), "--no-report", *flags)


def every_command(log: Path, cases: int, *flags: object) -> dict[str, Cost]:
    model = scratch()
    return {
        "inspect": cost("inspect", log),
        "graph": cost("graph", log),
        "fit": cost("fit", log, "--out", model, *flags),
        "fit, k-means": cost("fit", log, "--out", scratch(), "--method", "kmeans", *flags),
        "fit, mean shift": cost("fit", log, "--out", scratch(), "--method", "mean-shift"),
        "assign": cost("assign", model, log, "--out", scratch()),
        "check": cost("check", model, log),
        "report": cost("report", model, log, "--out", scratch()),
        "simulate": cost("simulate", model, "-n", cases, "--out", scratch()),
        # A few huge cases are past the limit of forecasts.
        "forecast": cost("forecast", model, log, "--out", scratch()) if cases > 100 else Cost(nan, nan),
        "predict": cost("predict", model),
        "show": cost("show", model),
    }


def columns(title: str, costs: dict[str, dict[str, Cost]]) -> None:
    heading(title, *costs)
    for name in next(iter(costs.values())):
        row(name, *(column[name] for column in costs.values()))


def beside_peers(seed: int) -> None:
    heading("Task", "Ethogram", "Peer", "Ratio")
    logs = in_every_format(USUAL.timed(seed))
    for name in "csv", "parquet", "jsonl":
        race(
            f"`graph`, 5 million events, {name}",
            partial(output, "graph", logs[name]),
            "polars",
            partial(peers.polars_counts, logs[name]),
        )
    xes = in_every_format(USUAL._replace(cases=50_000).timed(seed))["xes"]
    race(
        "`graph`, 1 million events, xes",
        partial(output, "graph", xes),
        "r4pm",
        partial(r4pm.df.import_xes, str(xes)),
    )
    log, tiny = (
        as_csv(USUAL._replace(cases=100_000).events(seed)),
        as_csv(Shape(2, 3, 4, 10_000).events(seed)),
    )
    race(
        "`fit --types 5`, 2 million events",
        fit(log, "--types", 5),
        "EM in scipy",
        partial(peers.mixture, log, 5),
    )
    race(
        "The same by k-means",
        fit(log, "--types", 5, "--method", "kmeans"),
        "scikit-learn",
        partial(peers.kmeans, log, 5),
    )
    race(
        "Mean shift, 10,000 cases",
        fit(tiny, "--method", "mean-shift"),
        "scikit-learn",
        partial(peers.mean_shift, tiny),
    )
    heading("`graph` on 5 million events (xlsx: 200,000)", "Cost")
    for name, path in logs.items():
        row(name, cost("graph", path))


def shapes(seed: int) -> None:
    def measured(shape: Shape) -> dict[str, Cost]:
        flags = ("--types", shape.types) if shape.types > 10 else ()
        return every_command(as_csv(shape.timed(seed)), shape.cases, *flags)

    columns("Command", {name: measured(shape) for name, shape in SHAPES.items()})


def scaling(seed: int) -> None:
    def measured(cases: int) -> dict[str, Cost]:
        log = as_csv(USUAL._replace(cases=cases).timed(seed))
        runs = [
            {**every_command(log, cases), "synth": cost("synth", "-n", cases, "--out", scratch())}
            for _ in range(3)
        ]
        return {name: min(run[name] for run in runs) for name in runs[0]}

    less, more = measured(100_000), measured(1_000_000)
    heading("Command", "2 million events", "20 million", "Times the time", "Times the memory")
    for name in less:
        row(
            name,
            less[name],
            more[name],
            *(f"{b / a:.1f}" for a, b in zip(less[name], more[name], strict=True)),
        )


def small(_seed: int) -> None:
    board, mixture = "8 6 7 2 5 4 3 0 1", scratch()
    output("puzzle", "train", "--size", "3x3", "--out", mixture)
    costs = every_command(WARD, 1000) | {
        "synth": cost("synth", "--out", scratch()),
        "puzzle solve": cost("puzzle", "solve", board),
        "puzzle solve, with a mixture": cost("puzzle", "solve", board, "--heuristic", mixture),
        "puzzle solve, learned": cost("puzzle", "solve", board, "--heuristic", "learned"),
        "puzzle sample": cost("puzzle", "sample", "--size", "3x3"),
        "puzzle evaluate": cost("puzzle", "evaluate", mixture, "-n", 10),
    }
    columns("Command", {"The ward's log, or 3x3": costs})


def huge(seed: int) -> None:
    log = as_csv(USUAL._replace(cases=5_000_000).timed(seed))
    heading("Task", "Cost")
    row(
        f"`fit`, 100 million events, {log.stat().st_size / 1e9:.1f} GB of CSV",
        cost("fit", log, "--out", scratch()),
    )
    log.unlink()


def python(seed: int) -> None:
    log = as_csv(USUAL.timed(seed))
    polars = pl.read_csv(log, try_parse_dates=True)
    pandas = polars.to_pandas()
    objects = pandas.astype({"case": object, "action": object})
    heading("`fit` on 5 million events", "Python", "Command line, no report", "Ratio")
    for name, data in {
        "polars": polars,
        "pandas": pandas,
        "pandas, of objects": objects,
        "A path": log,
    }.items():
        race(name, lambda data=data: ethogram.fit(data).assignments, "CSV", fit(log))  # type: ignore[misc]

    def calls(data: object, cases: int) -> list[float]:
        population = ethogram.fit(data)
        work: list[Callable[[], object]] = [
            partial(ethogram.fit, data),
            partial(population.assign, data),
            population.check,
            population.report,
        ]
        work += [partial(population.simulate, cases), population.predict, partial(population.save, scratch())]
        return [seconds(call) for call in work]

    sequences = polars.group_by("case").agg("action")["action"].to_list()
    heading("Seconds", "fit", "assign", "check", "report", "simulate", "predict", "save")
    logs = {
        "The ward's log": (pl.read_csv(WARD), 1000),
        "5 million events": (polars, USUAL.cases),
        "The same as lists": (sequences, USUAL.cases),
    }
    logs |= {name: (shape.timed(seed).collect(), shape.cases) for name, shape in SHAPES.items()}
    for name, (data, cases) in logs.items():
        row(name, *(f"{took:.3f}" for took in calls(data, cases)))

    heading("An agent", "Million steps a second")
    for name, data in ("The ward's", WARD), ("5 million events", polars):
        step = ethogram.fit(data).agent(seed=seed).step
        row(name, f"{1 / timeit(step, number=1_000_000):.2f}")


def spark(seed: int) -> None:
    heading(
        "Events", "Spark, two executors", "The driver's Python, peak", "Its Java heap, after", "One machine"
    )
    for cases in USUAL.cases, 10 * USUAL.cases:
        log = scratch("log.parquet")
        USUAL._replace(cases=cases).timed(seed).sink_parquet(log)
        # A shell in between keeps this process's peak memory from being inherited.
        script = ["sh", "-c", '"$@"; true', "sh", sys.executable, str(HERE / "on_spark.py"), str(log)]
        figures = subprocess.run(script, check=True, capture_output=True, text=True).stdout.strip().split("|")
        row(
            f"{cases * USUAL.length / 1e6:.0f} million",
            *figures,
            cost("fit", log, "--out", scratch(), "--no-report"),
        )


def puzzles(seed: int) -> None:
    os.environ["ETHOGRAM_CACHE"] = str(scratch())
    boards = scratch()
    output("puzzle", "sample", "--size", "4x4", "-n", 200, "--seed", seed, "--out", boards)
    fewest = [int(line.split()[-1]) for line in boards.read_text().splitlines()[:-1]]

    def solve(name: str, *flags: object) -> None:
        lines: list[str] = []
        took = seconds(
            lambda: lines.extend(output("puzzle", "solve", "--file", boards, "--json", *flags).splitlines())
        )
        optimal = sum(json.loads(line)["length"] == least for line, least in zip(lines, fewest, strict=True))
        row(name, f"{took:.2f} s", optimal)

    heading("200 random 4x4 boards", "Whole process", "Optimal")
    solve("Small tables")
    row("Building the large tables", cost("puzzle", "tables", "--size", "4x4"), "")
    solve("Large tables")
    solve("Learned, 0.05 s a board", "--heuristic", "learned", "--time-limit", 0.05)


PARTS = {"peers": beside_peers} | {
    part.__name__: part for part in (small, shapes, scaling, huge, python, spark, puzzles)
}

if __name__ == "__main__":
    for name in sys.argv[2:]:
        PARTS[name](int(sys.argv[1]))
