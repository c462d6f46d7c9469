"""Walls of real stones by each method, a long wall of generated ones, and the time to plan one more stone.

python benchmarks/walls.py [garden[:METHOD]] [boulder[:METHOD]] [long] [replan]
"""

import statistics
import sys
import time

from fixtures import data, peak_memory, timed_and_saved

import drystone
from drystone import Envelope, Iterations, Seconds
from drystone.shapes import rubble

WALLS = {"garden": (["epfl60", "epfl87"], (0.9, 0.4, 0.36, 0.24)), "boulder": (["eth30", "eth25"], (6, 2, 1.5, 1))}
SHOWN = "into the wall", "one over two", "throughs", "coping"


def fixture(name):
    folders, sides = WALLS[name]
    return drystone.read(*(data() / "stones" / folder for folder in folders)), Envelope.straight(*sides)


def row(name, stones, envelope, method, stop, seed):
    took, built = timed_and_saved(
        f"{name}-{method}-{seed}", lambda: drystone.wall(stones, envelope, method=method, stop=stop, seed=seed)
    )
    rules = ", ".join(f"{rule.kept:.2f}" for rule in built.rules if rule.name in SHOWN)
    figures = f"{took:.0f} | {len(built.placements)} | {built.fill:.3f} | {built.tilt_degrees:.1f} | {built.verdict}"
    print(f"| {name} | {method} | {seed} | {figures} | {rules} |", flush=True)
    return built


def real(name, *methods):
    for method in methods or ("craft", "dense", "drop"):
        for seed in range(1 if method == "drop" else 3):
            row(name, *fixture(name), method, Seconds(120), seed)


def long():
    for length in (2.5, 10):
        stones = rubble(round(200 * length))
        row(f"{length:g} m", stones, Envelope.straight(length, 1.0, 0.7, 0.4), "craft", Iterations(1), 0)


def replan():
    stones, envelope = fixture("garden")
    half = drystone.wall(stones, envelope, most=50, stop=Iterations(1))
    waller, times = drystone.Waller(stones, envelope, as_built={own.name: own.matrix for own in half.placements}), []
    for _ in range(10):
        start, stone = time.perf_counter(), waller.suggest()
        waller.record(stone.name, stone.matrix)
        times.append(time.perf_counter() - start)
    print(f"One more stone, suggested and recorded: {statistics.median(times):.2f} s; at most {max(times):.2f} s")


if __name__ == "__main__":
    drystone.wall(rubble(3), Envelope.straight(1, 0.3, 0.4, 0.4), stop=Iterations(1))  # loads the compiled code
    print(f"| Wall | Method | Seed | Seconds in all | Stones | Fill | Tilt | Verdict | {', '.join(SHOWN)} |")
    for part in sys.argv[1:] or [*WALLS, "long", "replan"]:
        real(*part.split(":")) if part.split(":")[0] in WALLS else globals()[part]()
    print(f"Peak memory: {peak_memory()}")
