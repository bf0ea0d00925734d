"""A ward in SimPy whose patients react to full beds: python simpy_ward.py MODEL.json

The model must have the action "admit", as fixtures/agents/clinic.json does.
"""

import random
import sys
from collections import Counter
from collections.abc import Generator

import ethogram
import simpy

HOUR = 3600
# A patient who finds this many waiting does not ask for a bed.
LONGEST_QUEUE = 2


def patient(
    env: simpy.Environment, agent: ethogram.Agent, beds: simpy.Resource, tally: Counter[str]
) -> Generator[simpy.Event, None, None]:
    arrived, bed = env.now, None
    while True:
        if len(beds.queue) >= LONGEST_QUEUE:
            agent.forbid("admit")
        else:
            agent.allow("admit")
        try:
            step = agent.step()
        except ethogram.BlockedError:
            yield env.timeout(HOUR)
            continue
        if step is None:
            break
        yield env.timeout(step.wait)
        if step.action == "admit" and bed is None:
            yield (bed := beds.request())
        if env.now > arrived + step.start + 1:
            # It had to wait, so its later rules must see the real time.
            agent.undo()
            step = agent.tell(step.action, start=env.now - arrived, duration=step.duration)
            tally["delayed"] += 1
        tally[step.action] += 1
        yield env.timeout(step.duration)
    if bed is not None:
        beds.release(bed)
    tally["left"] += 1


def run(population: ethogram.Population, beds: int, patients: int = 500) -> Counter[str]:
    env, tally, rng = simpy.Environment(), Counter[str](), random.Random(0)
    ward = simpy.Resource(env, beds)

    def arrivals() -> Generator[simpy.Event, None, None]:
        for number in range(patients):
            yield env.timeout(rng.expovariate(1 / HOUR))
            env.process(patient(env, population.agent(seed=number), ward, tally))

    env.process(arrivals())
    env.run()
    return tally


if __name__ == "__main__":
    clinic = ethogram.load(sys.argv[1])
    for beds in (4, 8, 100):
        tally = run(clinic, beds)
        print(f"{beds} beds: {tally['admit']} of {tally['left']} patients admitted")
