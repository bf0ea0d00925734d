import copy
import json
import pickle
import random
import runpy
from collections import Counter
from datetime import datetime, timedelta

import ethogram
import pytest
from conftest import ROOT

AGENTS = ROOT / "fixtures" / "agents"
CASES = [json.loads(line) for line in (AGENTS / "chances.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def clinic():
    return ethogram.load(AGENTS / "clinic.json")


def example(name):
    return runpy.run_path(str(ROOT / "crates" / "ethogram-py" / "examples" / name))["run"]


def test_a_seed_gives_the_steps_that_it_does_in_rust_also_across_pickles(clinic):
    lines = []
    for seed in range(1, 21):
        agent = clinic.agent(seed=seed)
        lines.append(agent.type)
        while step := agent.step():
            lines.append(f"{step.action}\t{step.wait:.3f}\t{step.duration:.3f}")
            agent = pickle.loads(pickle.dumps(agent))
    assert lines == (AGENTS / "steps.txt").read_text().splitlines()


def test_copies_go_on_alike_and_a_pickle_holds_the_population_once(clinic):
    agent = clinic.agent("walk-in")
    agent.step()
    assert list(copy.copy(agent)) == list(copy.deepcopy(agent)) == list(agent)
    assert pickle.dumps([clinic.agent() for _ in range(9)]).count(b"format_version") == 1


def test_agents_with_no_seed_differ_and_follow_the_random_module(clinic):
    def cases():
        random.seed(1)
        return [tuple(clinic.agent("walk-in")) for _ in range(5)]

    assert cases() == cases()
    assert len(set(cases())) == 5


def test_errors_change_nothing(clinic):
    agent = clinic.agent(clinic.types[0], seed=1)
    agent.forbid("triage")
    saved = agent.save()
    with pytest.raises(ethogram.BlockedError):
        agent.step()
    for call in [
        lambda: agent.force("nap"),
        lambda: agent.tell("lab", start=float("nan")),
        lambda: agent.set_input("age", "old"),
        lambda: agent.set_rounds("dose", 0),
        lambda: agent.set_arrival("soon"),
        lambda: clinic.agent("surgeon"),
        agent.undo,
    ]:
        with pytest.raises(ethogram.SettingError):
            call()
    with pytest.raises(ethogram.ModelError, match="cannot restore"):
        clinic.restore_agent(saved[:-9])
    assert (agent.save(), agent.chances()) == (saved, {})


@pytest.mark.parametrize("case", CASES)
def test_a_told_history_has_the_fixtures_chances_and_so_has_a_port_from_the_docs(clinic, case):
    agent = clinic.agent(case["type"])
    agent.set_arrival(case["arrival"])
    for name, value in case["inputs"].items():
        agent.set_input(name, value)
    for event, wanted, port in zip([*case["events"], None], case["chances"], ported(case), strict=True):
        assert agent.chances() == pytest.approx(dict(wanted), abs=1e-6) == port
        if event:
            agent.tell(*event)


def ported(case):
    """The chances before each event and after the last, by "Running a model" in docs/model-file.md."""
    types = json.loads((AGENTS / "clinic.json").read_text())["types"]
    kind = next(own for own in types if own["name"] == case["type"])
    past, free, waited, took, done, expected = [], 0, 0, 0, Counter(), Counter()

    def holds(condition):
        ((question, value),) = condition.items()
        match question:
            case "count":
                marks = [place for place, own in enumerate(past) if own == value["since"]]
                return past[max(marks, default=0) :].count(value["action"]) >= value["at_least"]
            case "before":
                return ([None] * 3 + past)[-1 - value["back"]] == value["action"]
            case "input_is":
                return case["inputs"][value["input"]] == value["value"]
            case "input_at_least":
                return float(case["inputs"][value["input"]]) >= value["value"]
            case "repeats_at_least":
                return past[-value:] == past[-1:] * value
        hour = (datetime.fromisoformat(case["arrival"]) + timedelta(seconds=free)).hour
        figures = dict(
            steps=len(past), variety=len(set(past)), elapsed=free, waited=waited, took=took, hour=hour
        )
        return figures[question.removesuffix("_at_least")] >= value

    def shares(weights):
        return {to: weight / sum(weights.values()) for to, weight in weights.items() if weight}

    def listed(ways):
        return shares({way["to"]: way["weight"] for way in ways})

    def habits(at, to):
        own = kind.get("individuals", {})
        both = [(to, own.get("habits_of", {}).get(to)), ((at, to), own.get("habits_after", {}).get(at))]
        return [(key, strength) for key, strength in both if strength]

    for event in [*case["events"], None]:
        at = past[-1] if past else None
        weights = edges = listed(edge for edge in kind["edges"] if edge["from"] == at)
        decision = next((own for own in kind.get("decisions", []) if own["at"] == at), {"rules": []})
        if rule := next((rule for rule in decision["rules"] if all(map(holds, rule["when"]))), None):
            weights = own = listed(rule["next"])
            if then := listed(decision.get("baseline", [])):
                weights = {
                    to: own.get(to, 0) * now / then[to] if to in then else now for to, now in edges.items()
                }
        factors = [own["factor"] for own in kind.get("ending", []) if own["steps_at_least"] <= len(past)]
        end = shares({**weights, None: weights.get(None, 0) * [1, *factors][-1]}).get(None, 0)
        plain = shares({to: weight for to, weight in weights.items() if to})
        liked = dict(plain)
        for to in plain if len(plain) > 1 else ():
            for key, strength in habits(at, to):
                ratio = (1 + abs(strength) * done[key]) / (1 + abs(strength) * expected[key])
                liked[to] *= ratio if strength > 0 else 1 / ratio
                expected[key] += plain[to]
                done[key] += bool(event) and event[0] == to
        yield shares({to: share * (1 - end) for to, share in shares(liked).items()} | {None: end})
        if event:
            action, start, took = event
            past.append(action)
            waited, free = max(start - free, 0), max(free, start + took)


def test_the_simpy_ward_admits_fewer_with_fewer_beds(clinic):
    tight, roomy = (example("simpy_ward.py")(clinic, beds) for beds in (4, 100))
    assert tight["left"] == roomy["left"] == 500
    assert tight["admit"] < 0.8 * roomy["admit"]
    assert tight["discharge"] > 0 and tight["delayed"] > 0


def test_the_mesa_guards_fight_only_once_there_is_a_raid():
    town = ethogram.load(ROOT / "crates" / "ethogram-graph" / "examples" / "town.json")
    fights = [actions["fight"] for actions in example("mesa_town.py")(town, raid=range(10, 13))]
    assert sum(fights[:10]) == 0 < sum(fights[10:])


def test_an_edit_is_the_commands(population, command, tmp_path):
    population.save(tmp_path / "model.json")
    first = population.types[0].name
    edited = population.edit(
        rename={"give": "dose"}, remove="assist", scale={"check dose": 2}, share={first: 0.5}
    )
    edited.save(tmp_path / "edited.json")
    flags = [
        "--rename",
        "give=dose",
        "--remove",
        "assist",
        "--scale",
        "check dose=2",
        "--share",
        f"{first}=50%",
    ]
    assert command("edit", tmp_path, *flags, "--out", "-") == (tmp_path / "edited.json").read_bytes()
    before, after = edited.effect.actions["check dose"]
    assert after / before == pytest.approx(2, rel=0.04)
    assert "check dose" in str(edited.effect) and population.effect is None
    assert len(population.edit(merge=population.types).types) == 1
    with pytest.raises(ethogram.SettingError, match="cannot be scaled"):
        population.edit(scale={"handover": 2})


def test_a_budget_of_rules_is_kept_and_priced(ward):
    population = ethogram.fit(ward, rules=6)
    assert sum(len(rules) for kind in population.types for rules in kind.decisions.values()) <= 6
    budget = population.budget
    assert budget.surprise_with_all < budget.surprise < budget.surprise_with_none


def test_loading_points_out_a_rule_that_never_applies(tmp_path):
    text = (
        (AGENTS / "clinic.json")
        .read_text()
        .replace('"back": 1, "action": "lab"', '"back": 1, "action": "admit"')
    )
    (tmp_path / "model.json").write_text(text)
    with pytest.warns(ethogram.EthogramWarning, match='rule 4 of "after see doctor" can never apply'):
        ethogram.load(tmp_path)
