from collections.abc import Iterator
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from ethogram import _native
from ethogram._errors import SettingError, whole
from ethogram._values import text, text_or_none

if TYPE_CHECKING:
    from ethogram._population import Population


class Step(NamedTuple):
    """An action with its times in seconds. They are 0 where the model has none."""

    action: str
    wait: float
    """The time before it in which nothing is done."""
    duration: float
    start: float
    """When it starts, counted from the beginning of the case. It may overlap an earlier action."""


# Twice as fast as Step(*fields).
_new_tuple = tuple.__new__


class Agent:
    """One individual, with random numbers of its own. ``Population.agent`` makes one.

    It pickles and copies with all that it is, and then goes on exactly. Iterating over it gives the
    steps to the end of its case. A call that fails changes nothing.
    """

    __slots__ = ("__weakref__", "_native", "_population")

    def __init__(self, native: _native.Agent, population: "Population") -> None:
        self._native, self._population = native, population

    @property
    def type(self) -> str:
        """The name of its type."""
        return self._native.type_name()

    @property
    def decision(self) -> str | None:
        """The decision point that the next step will take, if it takes one."""
        return self._native.decision()

    def step(self) -> Step | None:
        """The next step, or ``None`` at the end. The step after the end begins a new case.

        Raises:
            BlockedError: Every way on is forbidden.
        """
        fields = self._native.step()
        return None if fields is None else _new_tuple(Step, fields)

    def force(self, action: object) -> Step:
        """Takes an action in place of its own choice, with drawn times, and goes on from there."""
        return self.tell(action)

    def tell(
        self,
        action: object,
        start: float | timedelta | None = None,
        duration: float | timedelta | None = None,
    ) -> Step:
        """Takes an action that really happened: ``start`` seconds into the case, for ``duration`` seconds.

        A time that is not given is drawn.
        """
        if action is None:
            raise SettingError("the end cannot be forced; restart() begins a new case")
        start, duration = (
            own.total_seconds() if isinstance(own, timedelta) else own for own in (start, duration)
        )
        return Step(*self._native.tell(text(action), start, duration))

    def undo(self) -> None:
        """Takes back the last step, which did not happen after all."""
        self._native.undo()

    def restart(self) -> None:
        """Goes back to the start, as a new case. What was set or forbidden still holds."""
        self._native.restart()

    def chances(self) -> dict[str | None, float]:
        """The chance of each way on, the likeliest first. ``None`` is the end."""
        return dict(self._native.chances())

    def forbid(self, action: object) -> None:
        """Keeps it from choosing an action, until that is allowed again. ``None`` is the end."""
        self._native.forbid(text_or_none(action))

    def allow(self, action: object) -> None:
        """Lets it choose a forbidden action again."""
        self._native.allow(text_or_none(action))

    def set_input(self, name: str, value: object) -> None:
        """Supplies an outside input from now on. With ``None``, it is drawn again."""
        self._native.set_input(name, text_or_none(value))

    def input(self, name: str) -> str | None:
        """The value that an input has now, drawn or given; ``None`` while it is missing."""
        return self._native.input(name)

    def set_rounds(self, decision: str, rounds: int | None) -> None:
        """Sets the rounds of a cycle, by its decision point or action. With ``None``, its rules decide."""
        given = None if rounds is None else min(whole("rounds", rounds, 1), 2**32 - 1)
        self._native.set_rounds(decision, given)

    def set_arrival(self, time: str | date) -> None:
        """Sets when its cases begin, which matters to calendars. Give it before the first step."""
        self._native.set_arrival(str(time))

    def save(self) -> str:
        """All that it is, without its population, as text for ``Population.restore_agent``."""
        return self._native.save()

    def __iter__(self) -> Iterator[Step]:
        return iter(self.step, None)

    def __copy__(self) -> "Agent":
        return Agent(self._native.copy(), self._population)

    def __deepcopy__(self, memo: object) -> "Agent":
        return self.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        return self._population.restore_agent, (self.save(),)

    def __repr__(self) -> str:
        return f"<Agent of type {self.type!r}>"
