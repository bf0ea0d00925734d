"""Guards in Mesa, who raise each other's alarm: python mesa_town.py town.json

The model is crates/ethogram-graph/examples/town.json.
"""

import sys
from collections import Counter

import ethogram
import mesa


class Guard(mesa.Agent):  # type: ignore[misc]
    def __init__(self, town: "Town", population: ethogram.Population) -> None:
        super().__init__(town)
        self.mind = population.agent("guard", seed=town.random.getrandbits(64))
        self.action: str | None = None

    def step(self) -> None:
        self.mind.set_input("alarm", "on" if self.model.alarm else "off")
        step = self.mind.step()
        self.action = step.action if step else None


class Town(mesa.Model):  # type: ignore[misc]
    """The alarm rings during a raid, and for as long as any guard fights."""

    def __init__(self, population: ethogram.Population, guards: int, raid: range) -> None:
        super().__init__(rng=1)
        self.raid, self.alarm = raid, False
        self.history: list[Counter[str | None]] = []
        Guard.create_agents(self, guards, population)

    def step(self) -> None:
        self.alarm = len(self.history) in self.raid or any(guard.action == "fight" for guard in self.agents)
        self.agents.shuffle_do("step")
        self.history.append(Counter(guard.action for guard in self.agents))


def run(population: ethogram.Population, raid: range, ticks: int = 20) -> list[Counter[str | None]]:
    town = Town(population, 50, raid)
    for _ in range(ticks):
        town.step()
    return town.history


if __name__ == "__main__":
    for tick, actions in enumerate(run(ethogram.load(sys.argv[1]), raid=range(10, 13))):
        print(tick, dict(actions))
