from dataclasses import dataclass, field
from html import escape
from typing import NamedTuple


class Edge(NamedTuple):
    """A transition. ``None`` is the start or the end."""

    source: str | None
    target: str | None
    weight: float
    probability: float


@dataclass(frozen=True)
class BehaviorType:
    """A cluster of cases that share a model."""

    name: str
    share: float
    weight: float
    """Its number of cases, unless the model was edited."""
    edges: list[Edge] = field(repr=False, hash=False)
    decisions: dict[str, list[str]] = field(repr=False, hash=False)
    """Each decision point's rules, in words."""
    stability: float | None = None
    """From 0 to 1: how well it came back in other samples of the fitted log. Under 0.6 is unstable."""


@dataclass(frozen=True)
class Evidence:
    """What speaks for the types that were found."""

    bits: float | None
    """For these types over one type, in bits a case."""
    bits_per_case: list[float] = field(repr=False, hash=False)
    """The same for 1, 2, 3 and more types, if the number was chosen."""
    distinct: bool | None
    """Whether the types are distinct groups, and not cuts through a gradient."""
    finer_splits: bool
    """Whether more types would each add a little evidence."""
    capped: bool
    """Whether the search stopped at the most types that it chooses by itself."""


class RuleBudget(NamedTuple):
    """The rules that were kept and found, and the log's mean surprise in bits a step."""

    rules: int
    surprise: float
    all_rules: int
    surprise_with_all: float
    surprise_with_none: float


@dataclass(frozen=True, repr=False)
class Effect:
    """What agents do before an edit and after it, in pairs. It prints as the command's tables."""

    types: dict[str, dict[str, tuple[float | None, float | None]]]
    """Each type's ``share``, ``rules``, and a case's mean ``events`` and ``seconds``."""
    actions: dict[str, tuple[float, float]]
    """Each action's mean count in a case."""
    text: str

    def __repr__(self) -> str:
        return self.text


class Remaining(NamedTuple):
    """The seconds until a case is over. Four in five such cases take from ``low`` to ``high``."""

    median: float
    low: float
    high: float


@dataclass(frozen=True)
class Prediction:
    """Chances, likeliest first. In ``next``, ``None`` is the end."""

    types: dict[str, float]
    next: dict[str | None, float]
    unknown: float
    """The chance of an action that no type has taken."""
    remaining: Remaining | None = None
    """The time left, if the model has times."""
    reaches: dict[str, float] = field(default_factory=dict)
    """For each outcome that was asked for, the chance that it is still to come."""


@dataclass(frozen=True)
class Report:
    """One offline page. A notebook shows it."""

    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        style, allowed = "width:100%;height:48em;border:0", "allow-scripts allow-downloads"
        return f'<iframe sandbox="{allowed}" style="{style}" srcdoc="{escape(self.html)}"></iframe>'
