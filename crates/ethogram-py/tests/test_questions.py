"""Forecasts and given groups, as the command line answers them."""

import json
from datetime import datetime, timedelta

import ethogram
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal


def test_forecasts_are_those_of_the_command_line(population, ward, command, tmp_path):
    population.save(tmp_path / "model.json")
    flags = ["--each-step", "--outcome", "chart", "--out", "-"]
    theirs = pl.read_csv(command("forecast", tmp_path, ward, *flags))
    ours = population.forecast(pl.read_csv(ward), outcomes="chart", each_step=True)
    assert_frame_equal(ours, theirs, abs_tol=1e-6)


def test_a_live_case_is_forecast_as_in_a_log(population, ward):
    events = pd.read_csv(ward, parse_dates=["time"]).head(9).assign(case=7)
    now = events["time"].max() + timedelta(seconds=20)
    row = population.forecast(events, outcomes=["check dose"], as_of=now).iloc[0]
    live = population.predict(events["action"], times=events["time"], as_of=now, outcomes=["check dose"])
    assert (row["case"], row["next"]) == (7, next(iter(live.next)))
    assert live.remaining == pytest.approx(
        row[["remaining", "remaining_low", "remaining_high"]].tolist(), 1e-5
    )
    assert live.reaches == pytest.approx({"check dose": row["reaches check dose"]})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"times": ["2024-03-01"]}, "2 actions and 1 times"),
        ({"times": ["2024-03-02", "2024-03-01"]}, "earlier"),
        ({"times": ["soon", "later"]}, "soon"),
        ({"outcomes": ["nap"]}, "no action"),
        ({"set": {"age": 3}}, "age"),
    ],
)
def test_a_live_case_that_cannot_be_is_refused(population, arguments, cause):
    with pytest.raises(ethogram.SettingError, match=cause):
        population.predict(["handover", "enter room"], **arguments)


def test_open_cases_are_run_on(population, ward):
    events = pl.read_csv(ward).head(9)
    later = population.simulate(continuing=events)
    assert later["case"].unique().to_list() == ["round-001"]
    assert later["time"].dt.replace_time_zone(None).min() > datetime.fromisoformat(events["time"].max())


def test_groups_are_fitted_and_compared(ward, command, tmp_path):
    events = pl.read_csv(ward)
    assert [kind.name for kind in ethogram.fit(events, by="shift").types] == ["early", "late", "night"]
    comparison = ethogram.compare(events, "habit", out=tmp_path / "page.html")
    theirs = json.loads(command("compare", ward, "--by", "habit", "--json"))["differences"]
    assert comparison.differences["size"].to_list() == [difference["size"] for difference in theirs]
    assert comparison.groups == {"one visit": 144, "separate visits": 96}
    assert (tmp_path / "page.html").read_text(encoding="utf-8") == comparison.report.html
    assert ethogram.compare(events, "shift").differences.is_empty()
    with pytest.raises(ethogram.LogError, match="changes within a case"):
        ethogram.compare(events, "action")
