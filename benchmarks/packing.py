"""Packing density against time, and the dense method on polyhedra, on fine scans and on a large lot.

python benchmarks/packing.py [curves] [loadable] [polyhedra] [scans] [large]
"""

import statistics
import sys
from pathlib import Path

from fixtures import data, peak_memory, timed_and_saved

import drystone
from drystone import Box, Seconds
from drystone.shapes import rubble

LOTS = {"eth30": (["eth30"], 3.5), "eth55": (["eth30", "eth25"], 3.5), "epfl60": (["epfl60"], 0.5)}
TIMES = {"skyline": (0, 5), "voxel": (0, 5), "dense": (1, 5, 60)}
PICTURE = Path(__file__).parent.parent / "docs" / "density.svg"


def lot(name):
    folders, side = LOTS[name]
    return drystone.read(*(data() / "stones" / folder for folder in folders)), Box(side, side)


def row(name, stones, box, seconds, seeds=(0,), **options):
    """Print the medians, and return those of the whole time and the density."""
    runs = [
        timed_and_saved(
            f"{name}-{'-'.join(map(str, options.values()))}-{seconds}-{seed}",
            lambda seed=seed: drystone.pack(stones, box, stop=Seconds(seconds), seed=seed, **options),
        )
        for seed in seeds
    ]
    took, density = statistics.median(t for t, _ in runs), statistics.median(pile.density for _, pile in runs)
    each = "; ".join(f"{p.density:.3f}, {p.used_height:.4g} high, {len(p.unplaced)} left, {p.verdict}" for _, p in runs)
    print(f"| {name} | {options} | {seconds} | {took:.0f} | {density:.3f} | {each} |", flush=True)
    return took, density


def curves():
    import matplotlib.pyplot as plt

    figure, panels = plt.subplots(1, len(LOTS), figsize=(9, 3), sharey=True, layout="constrained")
    for name, panel in zip(LOTS, panels, strict=True):
        for method, times in TIMES.items():
            seeds = [range(3 if method == "dense" and seconds > 1 else 1) for seconds in times]
            points = [row(name, *lot(name), *own, method=method) for own in zip(times, seeds, strict=True)]
            panel.plot(*zip(*points, strict=True), "o-", label=method)
        panel.set(title=name, xlabel="seconds in all", xlim=0)
    panels[0].set_ylabel("density, settled")
    panels[0].legend(frameon=False)
    with plt.rc_context({"svg.fonttype": "none", "svg.hashsalt": "drystone"}):
        figure.savefig(PICTURE, metadata={"Date": None})


def loadable():
    row("eth30", *lot("eth30"), 60, range(3), loadable=True)


def polyhedra():
    parts = drystone.read(data() / "polyhedra" / "stoyan2005_3")
    for rotations in ("free", "24", "none"):
        row("stoyan", parts, Box(15, 16), 120, rotations=rotations, settle=False)


def scans():
    import trimesh

    stones = lot("eth30")[0][:12]
    meshes = [trimesh.Trimesh(stone.vertices, stone.triangles).subdivide_loop(3) for stone in stones]
    fine = [drystone.Solid(s.name, m.vertices, m.faces) for s, m in zip(stones, meshes, strict=True)]
    row(f"{statistics.mean(len(m.faces) for m in meshes):.0f} faces", fine, Box(2.5, 2.5), 5)


def large():
    row("rubble1000", rubble(1000), Box(2, 2), 120)


if __name__ == "__main__":
    drystone.pack(rubble(3), Box(0.5, 0.5), stop=Seconds(0.1))  # loads the compiled code
    print("| Stones | Options | --time | Seconds in all | Density | Each seed |\n|---|---|---|---|---|---|")
    for part in sys.argv[1:] or ["curves", "loadable", "polyhedra", "scans", "large"]:
        globals()[part]()
    print(f"Peak memory: {peak_memory()}")
