import json
import random
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, TypeAlias, Unpack

from ethogram import _native, _reading
from ethogram._agent import Agent
from ethogram._errors import NoLogError, SettingError, warn, whole
from ethogram._frames import Frames, as_frame, frames_of
from ethogram._old_pickles import Habits, with_reading
from ethogram._reading import Log, Reading
from ethogram._results import BehaviorType, Edge, Effect, Evidence, Prediction, Remaining, Report, RuleBudget
from ethogram._values import action_names, text_pairs

Method: TypeAlias = Literal["mixture", "kmeans", "mean-shift"]


class Placed(NamedTuple):
    log: Log
    native: _native.Assigned


def fit(
    data: Any,
    *,
    types: int | None = None,
    by: str | None = None,
    method: Method = "mixture",
    bandwidth: float | None = None,
    pace: bool = True,
    rules: int | None = None,
    seed: int = 0,
    describe: str | Sequence[str] = (),
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> "Population":
    """Finds the behavior types in a log, and builds a model of each.

    Args:
        data: A path or a list of paths; a pandas, polars or Arrow table with one event a row; or a
            list of sequences of actions.
        types: The number of types. By default it is chosen from the log.
        by: Takes given groups for the types: a column, ``"does:ACTION"``, or a period such as
            ``"began:month"``.
        method: How the types are found.
        bandwidth: The width of mean shift's kernel. By default it is estimated.
        pace: Whether types may differ in pace. If not, they are found from the actions alone.
        rules: The most rules in all decision points together. ``budget`` then says what that costs.
        seed: The seed of all randomness.
        describe: Columns to compare the types by, in the overview and the report. No fit reads them.
        threads: All cores by default. It never changes a result.
        reading: See ``Reading``. The model remembers it, and reads later logs in the same way.
    """
    options = {**_reading.checked(reading), "describe": describe, "by": by}
    return fit_with(data, options, types, method, bandwidth, pace, seed, threads, rules)


def fit_with(
    data: Any,
    options: Mapping[str, Any],
    types: int | None,
    method: Method,
    bandwidth: float | None,
    pace: bool,
    seed: int,
    threads: int | None,
    rules: int | None = None,
) -> "Population":
    """``fit``, with options that may hold more than users can give."""
    seed = whole("seed", seed)
    types = None if types is None else whole("types", types, 1)
    threads = None if threads is None else whole("threads", threads, 1)
    rules = None if rules is None else whole("rules", rules)
    log = _reading.read(data, options, None, threads)
    native, fitted, budget = _native.fit(
        log.native, (method, types, bandwidth, bool(pace)), rules, seed, threads
    )
    warn(fitted.notes)
    population = Population(native, Placed(log, fitted), frames_of(data) or "pyarrow", threads)
    population.budget = None if rules is None else RuleBudget(**json.loads(budget))
    return population


def load(
    path: str | PathLike[str], *, frames: Frames = "pyarrow", threads: int | None = None
) -> "Population":
    """Opens a ``model.json``, or the folder that holds one. ``simulate`` returns a frame of ``frames``."""
    if frames not in ("pandas", "polars", "pyarrow"):
        raise SettingError(f"frames must be 'pandas', 'polars' or 'pyarrow', not {frames!r}")
    native = _native.load(path)
    warn(native.idle_rules())
    return Population(native, None, frames, None if threads is None else whole("threads", threads, 1))


class Population:
    """Behavior types with their shares and models. ``fit`` and ``load`` make one.

    A table comes back as the kind of frame that went in: pandas, polars, or else pyarrow. A pickled
    population keeps its models and leaves its log behind.
    """

    budget: RuleBudget | None = None
    """What ``fit(rules=)`` has cost, if that made it."""
    effect: Effect | None = None
    """What ``edit`` has changed, if that made it."""

    def __init__(
        self,
        native: _native.Population,
        fitted: Placed | None,
        frames: Frames,
        threads: int | None,
    ) -> None:
        self._native, self._fitted = native, fitted
        self._frames, self._threads = frames, threads

    @cached_property
    def types(self) -> list[BehaviorType]:
        """The types, largest first unless the model was edited."""
        return [
            BehaviorType(
                kind["name"],
                kind["share"],
                kind["weight"],
                [Edge(*edge) for edge in kind["edges"]],
                dict(kind["decisions"]),
                kind["stability"],
            )
            for kind in json.loads(self._native.types())
        ]

    @cached_property
    def evidence(self) -> Evidence | None:
        """What spoke for the types when they were found, if the model says."""
        found = json.loads(self._native.evidence())
        return None if found is None else Evidence(**found)

    @cached_property
    def assignments(self) -> Any:
        """The fitted log's ``case``, ``type``, ``probability``, ``surprise`` and ``open``."""
        fitted = self._assigned(None, {})
        return as_frame(fitted.native.table(), self._frames, fitted.log.ids)

    def assign(self, data: Any, **reading: Unpack[Reading]) -> Any:
        """Each case's ``type``, ``probability``, ``surprise`` (bits a step) and chance of being ``open``."""
        placed = self._assigned(data, reading)
        return as_frame(placed.native.table(), frames_of(data) or self._frames, placed.log.ids)

    def chances(self, data: Any = None, **reading: Unpack[Reading]) -> Any:
        """Each ``case`` with its ``chance of NAME`` for every type. By default, for the fitted log."""
        placed = self._assigned(data, reading)
        table = placed.native.chances(self._threads)
        return as_frame(table, frames_of(data) or self._frames, placed.log.ids)

    def overview(
        self, data: Any = None, *, describe: str | Sequence[str] = (), **reading: Unpack[Reading]
    ) -> dict[str, Any]:
        """Each type's typical case and what sets it apart, and how the log was read."""
        assigned = self._assigned(data, reading, describe=describe)
        return {
            **json.loads(assigned.native.overview(self._threads)),
            "reading": json.loads(assigned.log.native.summary()),
        }

    def predict(
        self,
        actions: Iterable[object] = (),
        *,
        times: Iterable[str | date] = (),
        as_of: str | date | None = None,
        open: bool = False,
        set: Mapping[str, object] | None = None,
        outcomes: Iterable[object] = (),
    ) -> Prediction:
        """One case's likely type and next action, its time left, and what it will reach.

        The first call prepares the later ones, which are fast enough to answer a live case.

        Args:
            actions: The actions so far.
            times: The time of each. One with no zone is in the fitted log's local time.
            as_of: The time now, if the case has been silent since its last event.
            open: Whether the case is known to go on.
            set: The values of its inputs.
            outcomes: Actions whose chance of still coming is wanted.
        """
        text, notes = self._native.predict(
            {
                "actions": action_names(actions),
                "times": [times] if isinstance(times, str) else [str(time) for time in times],
                "as_of": None if as_of is None else str(as_of),
                "open": bool(open),
                "inputs": text_pairs(set),
                "outcomes": action_names(outcomes),
            }
        )
        warn(notes)
        found = json.loads(text)
        return Prediction(
            {kind["name"]: kind["probability"] for kind in found["types"]},
            {step["action"]: step["probability"] for step in found["next"]},
            found["unknown"],
            Remaining(**found["remaining"]) if "remaining" in found else None,
            {step["action"]: step["probability"] for step in found.get("reaches", ())},
        )

    def forecast(
        self,
        data: Any,
        *,
        outcomes: Iterable[object] = (),
        each_step: bool = False,
        **reading: Unpack[Reading],
    ) -> Any:
        """For each running ``case``: its ``type``, its ``next`` action, and the seconds ``remaining``.

        Args:
            data: A log, as ``fit`` takes it.
            outcomes: Each action adds a column ``reaches ACTION``: the chance that it is still to come.
            each_step: Replays the log, with a row after each event and the ``surprise`` of what came next.
            reading: See ``Reading``. ``as_of`` is the time of the forecast.
        """
        log = self._read(data, reading)
        table, notes = self._native.forecast(
            log.native, action_names(outcomes), bool(each_step), self._threads
        )
        warn(notes)
        return as_frame(table, frames_of(data) or self._frames, log.ids)

    def simulate(
        self,
        n: int | None = None,
        *,
        type: str | BehaviorType | Mapping[str, float] | None = None,
        set: Mapping[str, object] | None = None,
        start: str | date | None = None,
        until: str | date | None = None,
        rate: float | None = None,
        continuing: Any = None,
        seed: int = 0,
        **reading: Unpack[Reading],
    ) -> Any:
        """The events of ``n`` agents: ``case``, ``action``, ``type``, and any ``time``, ``end`` and inputs.

        Args:
            n: The number of new cases: 1,000, or all that arrive before ``until``; with ``continuing``
                alone, none.
            type: One type's name, or names with their weights. By default, the population's own mix.
            set: Fixes an input's value, or the rounds of a decision point.
            start: When cases begin to arrive. By default, at the start of the fitted log.
            until: When they stop arriving. Each still runs to its end.
            rate: Multiplies the rate at which they arrive.
            continuing: A log whose open cases are run on from where they stand.
            seed: The seed of all randomness.
            reading: How to read that log.
        """
        if reading and continuing is None:
            raise TypeError(f"unexpected keyword argument {next(iter(reading))!r}")
        running = None if continuing is None else self._read(continuing, reading).native
        type = type.name if isinstance(type, BehaviorType) else type
        if not isinstance(type, str | Mapping | None):
            raise SettingError(f"type takes a type's name, or a dict of names and weights, not {type!r}")
        mix = None if type is None else [(type, 1.0)] if isinstance(type, str) else list(type.items())
        usual = 2**32 - 1 if until is not None else 1000 if running is None else 0
        count = usual if n is None else whole("n", n, 1)
        first, last = (None if time is None else str(time) for time in (start, until))
        events, notes = self._native.simulate(
            (count, running), mix, text_pairs(set), (first, last, rate), whole("seed", seed)
        )
        warn(notes)
        return as_frame(events, frames_of(continuing) or self._frames)

    def agent(self, type: str | BehaviorType | None = None, *, seed: int | None = None) -> Agent:
        """One individual, to be stepped in your own simulation.

        Args:
            type: By default it is drawn by the shares, as inputs set before the first step shift them.
            seed: By default it is drawn from the ``random`` module, so that agents differ.
        """
        seed = random.getrandbits(64) if seed is None else whole("seed", seed)
        return Agent(self._native.agent(None if type is None else _type_name(type), seed), self)

    def restore_agent(self, saved: str) -> Agent:
        """An agent that goes on exactly as the one that ``Agent.save`` wrote, in any language."""
        return Agent(self._native.restore_agent(saved), self)

    def edit(
        self,
        *,
        rename: Mapping[str, object] | None = None,
        remove: Iterable[object] = (),
        merge: Sequence[str | BehaviorType] | Sequence[Sequence[str | BehaviorType]] = (),
        share: Mapping[str, float] | Mapping[BehaviorType, float] | None = None,
        scale: Mapping[str, float] | None = None,
        type: str | BehaviorType | None = None,
    ) -> "Population":
        """A new population with some changes. Its ``effect`` says what its agents do, before and after.

        Args:
            rename: Actions or types, with their new names.
            remove: Actions that cases are to skip. They go on as they would have after it.
            merge: Types that become one, with the name of the first; or several such lists.
            share: Types with their shares, from 0 to 1. If all are named, any weights do.
            scale: Actions, with the factor on how often each is done.
            type: The one type in which actions are renamed, removed and scaled.
        """
        lists = [own for own in merge if not isinstance(own, str | BehaviorType)]
        if isinstance(merge, str) or 0 < len(lists) < len(merge):
            raise SettingError(f"merge takes a list of types, or a list of such lists, not {merge!r}")
        groups: Sequence[Sequence[object]] = lists or ([merge] if merge else [])
        changes = {
            "rename": text_pairs(rename),
            "remove": action_names(remove),
            "merge": [[_type_name(kind) for kind in group] for group in groups],
            "share": [(_type_name(kind), weight) for kind, weight in (share or {}).items()],
            "scale": [(str(action), factor) for action, factor in (scale or {}).items()],
            "only_type": None if type is None else _type_name(type),
        }
        native, figures, words = self._native.edit(changes, self._threads)
        edited, found = Population(native, None, self._frames, self._threads), json.loads(figures)
        edited.effect = Effect(
            {kind.pop("name"): {key: tuple(pair) for key, pair in kind.items()} for kind in found["types"]},
            {action["name"]: tuple(action["count"]) for action in found["actions"]},
            words,
        )
        return edited

    def time_use(self) -> dict[str, dict[str, Any] | None]:
        """Where each type's time goes, by its name: how long cases take, and each action's share."""
        return {
            kind.name: own for kind, own in zip(self.types, json.loads(self._native.time_use()), strict=True)
        }

    def check(
        self, data: Any = None, *, holdout: bool = False, seed: int = 0, **reading: Unpack[Reading]
    ) -> dict[str, Any]:
        """How far a log is from the ``model``, an ``average_graph`` and its ``other_half``; and ``misses``.

        The fitted log, which is the default, flatters the model. With ``holdout``, as many types are
        fitted anew to one half of the log, and checked on the other.
        """
        log = self._assigned(None, reading).log if data is None else self._read(data, reading)
        check = self._native.check_holdout if holdout else self._native.check
        return dict(json.loads(check(log.native, whole("seed", seed), self._threads)))

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Writes a ``.json`` file, or else a folder with ``model.json`` and ``assignments.csv``."""
        if Path(path).suffix.lower() == ".json":
            self._native.save(path, force)
        elif self._fitted is None:
            self._native.save(Path(path, "model.json"), force)
        else:
            self._fitted.native.save(path, force)

    def report(
        self,
        path: str | PathLike[str] | None = None,
        *,
        data: Any = None,
        describe: str | Sequence[str] = (),
        cases: Literal["sample", "all", "none"] = "sample",
        force: bool = False,
        **reading: Unpack[Reading],
    ) -> Report:
        """The HTML report on the fitted log, or on ``data``. It is also written to ``path``, if given.

        ``cases`` says whose ids and actions the page holds.
        """
        placed = self._assigned(data, reading, describe=describe)
        return Report(placed.native.report(path, str(cases), force, self._threads))

    def _read(self, data: Any, reading: Mapping[str, Any], **more: object) -> Log:
        options = {**_reading.checked(reading), **more}
        return _reading.read(data, options, self._native, self._threads)

    def _assigned(self, data: Any, reading: Mapping[str, Any], **more: object) -> Placed:
        if data is not None:
            log = self._read(data, reading, **more)
            assigned = self._native.assign(log.native, self._threads)
            warn(assigned.notes)
            return Placed(log, assigned)
        if self._fitted is None:
            raise NoLogError(
                "this population does not hold the log it was fitted to; give it one, as in assign(data)"
            )
        if reading or more.get("describe"):
            raise SettingError(
                "the fitted log is already read; give these arguments to fit, or give data as well"
            )
        return self._fitted

    def __deepcopy__(self, memo: object) -> Self:
        return type(self)(self._native, self._fitted, self._frames, self._threads)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._restore, (self._native.to_json(), self._frames, self._threads)

    @classmethod
    def _restore(cls, text: str, frames: Frames, threads: int | None) -> Self:
        return cls(_native.Population(text), None, frames, threads)

    @classmethod
    def _unpickle(cls, text: str, habits: Habits, frames: Frames, threads: int | None) -> Self:
        """What the pickles of release 0.1.0 call."""
        return cls._restore(with_reading(text, habits), frames, threads)

    def __repr__(self) -> str:
        return f"<Population: {', '.join(f'{name!r} {share:.0%}' for name, share in self._native.shares())}>"

    def _repr_html_(self) -> str:
        """Every type's share, and the graphs of the first six."""
        shares = self._native.shares()
        rows = "".join(f"<tr><td>{escape(name)}</td><td>{share:.1%}</td></tr>" for name, share in shares)
        picture = b64encode(self._native.svg([name for name, _ in shares[:6]]).encode()).decode()
        return (
            f'<table class="tex2jax_ignore mathjax_ignore"><tr><th>type</th><th>share</th></tr>{rows}</table>'
            f'<img alt="The types\' graphs" src="data:image/svg+xml;base64,{picture}">'
        )


def _type_name(kind: object) -> str:
    return kind.name if isinstance(kind, BehaviorType) else str(kind)
