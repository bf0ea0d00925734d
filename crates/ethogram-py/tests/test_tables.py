"""Every kind of table means what the same data means in a file."""

import json
from datetime import date, timedelta
from uuid import UUID

import ethogram
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

CSV = """case,action,time
7,scan,2024-03-31T01:30:00+01:00
7,pay,2024-03-31T03:10:00+02:00
7,greet,2024-03-31T00:10:00+00:00
8,greet,2024-03-31T09:00:00+02:00
8,,2024-03-31T09:01:00+02:00
,pay,2024-03-31T09:02:00+02:00
8, pay ,2024-03-31T11:00:00+02:00
"""


@pytest.fixture
def log(tmp_path):
    (tmp_path / "log.csv").write_text(CSV)
    return tmp_path / "log.csv"


def zoned(path):
    frame = pd.read_csv(path)
    return frame.assign(time=pd.to_datetime(frame["time"], utc=True).dt.tz_convert("Europe/Berlin"))


TABLES = {
    "pandas text": pd.read_csv,
    "pandas objects": lambda path: pd.read_csv(path, dtype=object).assign(other=[1, "a", {}, None, 2, 3, 4]),
    "pandas zoned": zoned,
    "pandas categories": lambda path: (
        zoned(path).astype({"case": "Int64"}).astype({"case": "category", "action": "category"})
    ),
    "pandas index": lambda path: zoned(path).set_index("case"),
    "polars": lambda path: pl.read_csv(path, try_parse_dates=True),
    "polars categories": lambda path: pl.read_csv(path).with_columns(pl.col("action").cast(pl.Categorical)),
    "polars lazy": pl.scan_csv,
    "arrow": lambda path: pl.read_csv(path, try_parse_dates=True).to_arrow(),
    "arrow stream": lambda path: pl.read_csv(path).to_arrow().to_reader(max_chunksize=2),
}


def model(data, path, **reading):
    with pytest.warns(ethogram.EthogramWarning, match="left out: 1 event with no"):
        ethogram.fit(data, **reading).save(path, force=True)
    # A frame has one zone where the file has several, so its local times of arrival differ.
    return {**json.loads(path.read_text()), "arrivals": None}


@pytest.mark.parametrize("kind", TABLES)
def test_a_table_gives_the_files_model(kind, log, tmp_path):
    assert model(TABLES[kind](log), tmp_path / "m.json") == model(log, tmp_path / "m.json")
    by_sessions = model(TABLES[kind](log), tmp_path / "m.json", session_gap=timedelta(hours=1))
    assert by_sessions == model(log, tmp_path / "m.json", session_gap="1h")


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_results_are_frames_of_the_same_kind_and_keep_numeric_ids(make):
    frame = make({"who": [30, 30, 4], "what": ["a", "b", "a"]})
    population = ethogram.fit(frame, case="who", action="what")
    for result in population.assignments, population.assign(frame), population.simulate(3):
        assert type(result) is type(frame)
    assert pa.table(population.assignments)["case"].to_pylist() == [30, 4]


@pytest.mark.parametrize("wrap", [list, tuple, pd.Series, pl.Series, pa.array, np.array])
def test_sequences_are_numbered_from_zero(wrap):
    population = ethogram.fit(wrap([[1, 2], [1, 2], [2, 2]]))
    assert pa.table(population.assignments)["case"].to_pylist() == [0, 1, 2]
    assert ("1", "2", 2, 1) in population.types[0].edges


@pytest.mark.parametrize("data", [[], [[]], pd.DataFrame({"case": [], "action": []}), [["a", 1]], [1, 2]])
def test_what_holds_no_log_is_refused(data):
    with pytest.raises(ethogram.LogError):
        ethogram.fit(data)


def test_an_input_is_learned_and_can_be_set(tmp_path):
    rainy = np.arange(400) % 2 == 0
    events = [
        (case, action, rain)
        for case, rain in enumerate(rainy)
        for action in ("look", "stay" if rain else "walk")
    ]
    frame = pd.DataFrame(events, columns=["case", "action", "rain"])
    population = ethogram.fit(frame, types=1, context="rain")
    assert set(population.simulate(50, set={"rain": np.True_})["action"]) == {"look", "stay"}
    assert population.assign(frame).equals(population.assignments)
    frame.to_csv(tmp_path / "log.csv", index=False)
    assert ethogram.fit(tmp_path / "log.csv", types=1, context="rain").types == population.types
    with pytest.warns(ethogram.EthogramWarning, match='never seen the value "dry"'):
        population.assign(frame.assign(rain="dry"))
    with pytest.warns(ethogram.EthogramWarning, match='no column "rain"'):
        population.assign(frame.drop(columns="rain"))


IDS = {
    "uuid": [UUID(int=5), UUID(int=6)],
    "date": [date(2020, 1, 2), date(2020, 1, 1)],
    "bytes": [b"\xff", b"a"],
    "huge": [2**70, 2**71],
    "mixed": [7, "x"],
}


@pytest.mark.parametrize("kind", IDS)
def test_unusual_ids_come_back_as_they_were(kind):
    first, second = IDS[kind]
    columns = {"case": [first, second, first], "action": ["a", "b", "c"]}
    objects = pl.Series(columns["case"], dtype=pl.Object)
    frames = [pd.DataFrame(columns), pl.DataFrame({**columns, "case": objects})]
    if kind in ("date", "bytes"):
        frames += [pl.DataFrame(columns)]
    for frame in frames:
        assert ethogram.fit(frame, types=1).assignments["case"].to_list() == [first, second]
    if kind in ("uuid", "date", "bytes"):
        assert ethogram.fit(pa.table(columns), types=1).assignments["case"].to_pylist() == [first, second]


def test_times_are_found_in_an_index_and_in_periods():
    times = pd.to_datetime(["2024-01-01 10:05", "2024-01-01 10:00"])
    frame = pd.DataFrame({"case": 1, "action": ["b", "a"]}, index=times)
    for data in frame, frame.assign(time=times.to_period("min")).reset_index(drop=True):
        simulated = ethogram.fit(data).simulate(1)
        assert simulated["action"].to_list() == ["a", "b"]
        assert abs(simulated["time"].diff()[1].total_seconds() - 300) < 60


def test_later_tables_are_read_as_the_fitted_one_was():
    frame = pd.DataFrame({"user_id": [1, 1, 2], "what": ["Pay", "Pay", "Pay"]})
    population = ethogram.fit(frame, action="what", ignore_case=True, types=1)
    later = frame.assign(session_id=[1, 2, 3], what="PAY")
    assert population.assign(later).equals(population.assignments)
    assert len(population.assign(population.simulate(5))) == 5
    with pytest.raises(ethogram.SettingError, match="session_gap is for tables"):
        ethogram.fit([["a"]], session_gap="5m")


@pytest.mark.filterwarnings("ignore:the fitted log's column")
def test_a_saved_model_remembers_its_reading(tmp_path):
    times = pd.to_datetime(["2024-01-01 09:00", "2024-01-01 09:01", "2024-01-01 15:00"])
    frame = pd.DataFrame({"who": 7, "what": ["Look", "Pay", "Look"], "at": times, "live": True})
    reading = {"case": "who", "action": "what", "session_gap": "30m", "ignore_case": True, "open": "live"}
    frame.to_csv(tmp_path / "log.csv", index=False)
    ethogram.fit(frame, **reading).save(tmp_path / "frame.json")
    ethogram.fit(tmp_path / "log.csv", **reading).save(tmp_path / "file.json")
    assert (tmp_path / "frame.json").read_text() == (tmp_path / "file.json").read_text()

    population = ethogram.load(tmp_path / "frame.json")
    assert population.assign(frame)["case"].to_list() == ["7#1", "7#2"]
    assert population.assign(frame, session_gap="none")["case"].to_list() == [7]
    with pytest.warns(ethogram.EthogramWarning, match='"live" said which cases were open'):
        assert population.assign([["LOOK", "PAY"]])["case"].to_pylist() == [0]
    with pytest.warns(ethogram.EthogramWarning, match='never seen.*"LOOK"'):
        population.assign([["LOOK"]], ignore_case=False)
    with pytest.warns(ethogram.EthogramWarning, match='no times to cut by.*session_gap="none"'):
        assert population.assign(frame.drop(columns="at"))["case"].to_list() == [7]
    with pytest.raises(ethogram.LogError, match='with case="NAME" and action="NAME"'):
        population.assign(frame, forget_reading=True)

    (tmp_path / "frame.json").write_text((tmp_path / "file.json").read_text().replace('"30m"', "30"))
    with pytest.raises(ethogram.ModelError, match="forget_reading=True"):
        ethogram.load(tmp_path / "frame.json").assign(frame)


def test_sequences_give_the_model_of_a_file_of_lines(tmp_path):
    (tmp_path / "lines.txt").write_text("a,b,a\nb\n")
    ethogram.fit(tmp_path / "lines.txt").save(tmp_path / "file.json")
    ethogram.fit([["a", "b", "a"], ["b"]]).save(tmp_path / "list.json")
    assert (tmp_path / "list.json").read_text() == (tmp_path / "file.json").read_text()


def test_the_arguments_for_open_cases_are_checked():
    frame = pd.DataFrame({"case": 1, "action": "a", "time": pd.to_datetime(["2024-01-05 09:00"]), "live": 2})
    for as_of in date(2024, 1, 5), pd.Timestamp("2024-01-05 09:30", tz="Europe/Berlin"), "2024-01-04":
        with pytest.raises(ethogram.LogError, match=r"before the last event.*as_of="):
            ethogram.fit(frame, as_of=as_of)
    with pytest.raises(ethogram.LogError, match='line 1: "2" does not say'):
        ethogram.fit(frame, open="live")
    with pytest.raises(ethogram.SettingError, match="not both"):
        ethogram.fit(frame, open="live", finished=True)


def test_a_wide_table_takes_its_steps_as_a_pair():
    population = ethogram.fit({"id": [7], "t:1": ["a"], "end": ["b"]}, steps=("t:1", "end"))
    assert ("a", "b", 1, 1) in population.types[0].edges


def test_cases_of_several_columns_stay_apart():
    frame = pa.table({"u": ["a/b", "a"], "v": ["c", "b/c"], "action": ["x", "y"]})
    assert len(ethogram.fit(frame, case=["u", "v"], types=1).assignments) == 2


@pytest.mark.parametrize("column", [lambda own: pd.array(own, dtype="string"), pd.Series, pl.Series])
def test_a_sequence_may_be_any_column(column):
    sequences = [["a", "b"], ["a", "c", "c"]]
    population = ethogram.fit(sequences)
    assert population.assign([column(own) for own in sequences]) == population.assignments


@pytest.mark.filterwarnings("ignore:left out")
def test_rows_can_be_chosen_and_nested_values_reached():
    frame = pl.DataFrame({"meta": [{"user_id": 7}] * 3, "event": ["a", "ping", "b"], "kind": [1, 2, 1]})
    population = ethogram.fit(frame, where={"kind": 1})
    assert population.simulate(1)["action"].to_list() == ["a", "b"]
    assert population.assign(frame)["case"].to_list() == ["7"]


def test_a_duration_does_not_order_a_frame():
    frame = pd.DataFrame({"case": 1, "action": ["a", "b"], "took": pd.to_timedelta([9, 2], "s")})
    assert ethogram.fit(frame).simulate(1)["action"].tolist() == ["a", "b"]
