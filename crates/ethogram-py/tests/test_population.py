import json
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from datetime import datetime

import ethogram
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal


def test_python_and_the_command_line_write_the_same_files(ward, command, tmp_path):
    command("fit", ward, "--seed", 5, "--out", tmp_path / "cli", "--no-report")
    ethogram.fit(pd.read_csv(ward), seed=5).save(tmp_path / "python")
    for name in "model.json", "assignments.csv":
        assert (tmp_path / "python" / name).read_bytes() == (tmp_path / "cli" / name).read_bytes()
    loaded = ethogram.load(tmp_path / "cli", frames="polars")
    written = pl.read_csv(
        tmp_path / "cli" / "assignments.csv", schema_overrides={"case": pl.String, "probability": pl.Float64}
    )
    assert_frame_equal(loaded.assign(ward), written, abs_tol=1e-6)


def test_types_predictions_and_checks(population, ward):
    assert sum(kind.share for kind in population.types) == pytest.approx(1)
    assert sum(kind.weight for kind in population.types) == len(population.assignments)
    first = population.types[0]
    assert sum(edge.probability for edge in first.edges if edge.source is None) == pytest.approx(1)
    assert any(kind.decisions for kind in population.types)

    typical = population.overview()["types"][1]
    prediction = population.predict(typical["typical"][:-1])
    assert next(iter(prediction.types)) == typical["name"]
    assert sum(prediction.next.values()) + prediction.unknown == pytest.approx(1)
    with pytest.warns(ethogram.EthogramWarning, match='never seen "juggle"') as caught:
        population.predict(["juggle"])
    assert caught[0].filename == __file__

    check = population.check()
    assert check == population.check(ward)
    assert check["model"]["triples"] < check["average_graph"]["triples"]


def test_a_simulation_is_the_command_lines(population, command, tmp_path):
    population.save(tmp_path / "model.json")
    name = population.types[1].name
    expected = command("simulate", tmp_path, "-n", 40, "--seed", 2, "--type", name, "--out", "-")
    simulated = pl.DataFrame(population.simulate(40, type=name, seed=2))
    assert_frame_equal(simulated, pl.read_csv(expected, schema=simulated.schema))
    with pytest.raises(ethogram.SettingError, match="cannot be set"):
        population.simulate(set={"weather": "rain"})


def test_nothing_is_replaced_unasked(population, tmp_path):
    population.save(tmp_path)
    page = population.report(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == page.html
    for write in (lambda: population.save(tmp_path)), (lambda: population.report(tmp_path / "report.html")):
        with pytest.raises(FileExistsError):
            write()
    ethogram.load(tmp_path).save(tmp_path, force=True)
    assert sorted(os.listdir(tmp_path)) == ["assignments.csv", "model.json", "report.html"]


def test_names_stay_text_in_a_notebook():
    population = ethogram.fit([["<script>a</script>"] * 3, ["b"] * 3] * 20, types=2)
    assert "&lt;script&gt;" in population._repr_html_()
    assert "<script" not in population._repr_html_() + population.report()._repr_html_()


def test_errors_are_specific(population, ward, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"nowhere\.csv"):
        ethogram.fit("nowhere.csv")
    with pytest.raises(ethogram.LogError, match='there is no column "patient"'):
        ethogram.fit(ward, case="patient")
    for settings in {"types": 999}, {"types": -1}, {"method": "tea"}, {"bandwidth": 1.0}, {"session_gap": 5}:
        with pytest.raises(ethogram.SettingError):
            ethogram.fit(ward, **settings)
    with pytest.raises(TypeError, match="'cases'"):
        ethogram.fit(ward, cases="x")
    population.save(tmp_path / "model.json")
    model = json.loads((tmp_path / "model.json").read_text(encoding="utf-8"))
    model["types"][0]["weight"] = -1
    (tmp_path / "model.json").write_text(json.dumps(model, indent=1))
    with pytest.raises(ethogram.ModelError, match=r"model\.json: line \d+"):
        ethogram.load(tmp_path)


def test_a_pickled_population_assigns_alike(population, ward):
    copy = pickle.loads(pickle.dumps(population))
    assert copy.assign(ward) == population.assignments
    with pytest.raises(ethogram.SettingError, match="does not hold the log"):
        _ = copy.assignments


def test_a_pickle_of_the_first_release_opens_with_its_reading(ward):
    model = (ward.parent / "formats" / "model-v1.json").read_text(encoding="utf-8")
    habits = ({"session_gap": "5m", "time": "time"}, {"case": ["case"], "action": ["action"]})

    def plain(value):
        return pickle.dumps(value, 0)[:-1]

    # The opcodes that it wrote: Population._unpickle(model, Habits(*habits), "pyarrow", None).
    method = b"cbuiltins\ngetattr\n(cethogram._population\nPopulation\nV_unpickle\ntR"
    arguments = plain(model) + b"cethogram._reading\nHabits\n" + plain(habits) + b"RVpyarrow\nN"
    population = pickle.loads(method + b"(" + arguments + b"tR.")
    assert population.assign(ward, finished=True)["case"][0].as_py() == "round-001#1"


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_fit(population, ward):
    child = multiprocessing.get_context("fork").Process(target=ethogram.fit, args=(ward,), daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_other_threads_run_while_a_log_is_read(tmp_path):
    os.mkfifo(tmp_path / "log")
    writer = threading.Timer(0.1, (tmp_path / "log").write_text, ["case,action\n1,a\n1,b\n"])
    writer.start()
    assert len(ethogram.fit(tmp_path / "log").assignments) == 1


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_ctrl_c_stops_a_call_that_would_never_end(tmp_path):
    os.mkfifo(tmp_path / "log")
    script = "import ethogram, sys; ethogram.fit(sys.argv[1])"
    child = subprocess.Popen([sys.executable, "-c", script, tmp_path / "log"], stderr=subprocess.PIPE)
    with pytest.raises(BrokenPipeError), open(tmp_path / "log", "w", buffering=1) as log:
        log.write("case,action\n")
        child.send_signal(signal.SIGINT)
        for _ in range(5000):
            log.write("1,a\n" * 25_000)
    assert b"KeyboardInterrupt" in child.communicate()[1]


def test_stability_and_evidence_are_kept_with_the_model(ward):
    fitted = ethogram.fit(ward)
    population = pickle.loads(pickle.dumps(fitted))
    assert all(kind.stability > 0.9 for kind in population.types)
    assert population.evidence.distinct and population.evidence.bits > 1
    assert fitted.chances().column_names == ["case", *(f"chance of {kind.name}" for kind in fitted.types)]


def test_simulated_cases_arrive_in_a_period_and_their_time_is_accounted_for(ward):
    population = ethogram.fit(ward)
    events = population.simulate(start=datetime(2031, 5, 5), until="2031-06-05", rate=2).to_pandas()
    arrivals = events.groupby("case")["time"].min()
    assert str(arrivals.min()) >= "2031-05-05" and str(arrivals.max()) < "2031-06-05"
    for time in population.time_use().values():
        assert sum(own["share_of_waiting"] for own in time["actions"]) == pytest.approx(1)
        assert 0 < time["low"] <= time["median"] <= time["high"]
    assert population.check(holdout=True)["cases"] < population.check()["cases"]
