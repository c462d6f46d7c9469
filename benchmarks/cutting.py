"""Saw plans for benches and public benchmarks, beside a first-fit greedy and the peers that are installed.

python benchmarks/cutting.py [NAME...]

DRYSTONE_PEERS may name another Python that has py3dbp and packingsolver; the latter needs 3.12.
"""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from fixtures import data, peak_memory, timed_and_saved

import drystone
from drystone.cutting.bench import Bench
from drystone.cutting.greedy import filled
from drystone.cutting.market import Market
from drystone.cutting.pieces import NOTHING

SECONDS = 30
SHARES = {"cgcut": 0.99, "BR": 0.97, "ep3d": 0.95}  # of the listed revenue, that is the target


def first_fit(plan):
    market = Market(plan.catalogue, plan.saw, plan.density, plan.stock.volume)
    return market.revenue(filled(NOTHING, Bench.of(plan.stock, plan.fractures, plan.saw, np.eye(3)), market, 1e8))


def by_peer(name, plan):
    """In whole numbers. Neither peer takes a fracture surface."""
    if not all(isinstance(own, drystone.Solid) for own in plan.fractures):
        return None
    scale = 1 if all((own.limits % 1 == 0).all() for own in plan.catalogue) else 1000

    def whole(lengths):
        return (scale * lengths).round().astype(int).tolist()

    problem = {
        "stock": whole(plan.stock.bounds[1]),
        "products": [{"ways": whole(p.ways[:, 0]), "price": p.price, "most": p.most} for p in plan.catalogue],
        "flaws": [whole(own.bounds) for own in plan.fractures],
        "through": plan.mode == "guillotine",
    }
    command = [
        os.environ.get("DRYSTONE_PEERS", sys.executable),
        Path(__file__).with_name("cutting_peers.py"),
        name,
        str(SECONDS),
    ]
    try:
        done = subprocess.run(
            command, input=json.dumps(problem), capture_output=True, text=True, timeout=3 * SECONDS, check=True
        )
    except subprocess.SubprocessError:
        return None
    return json.loads(done.stdout.splitlines()[-1])


def row(listed):
    folder, kerf, clearance = data() / "cutting" / listed["folder"], float(listed["kerf"]), float(listed["clearance"])
    variant = listed["catalogue"].removesuffix(".csv").removeprefix("catalogue")
    name = f"{folder.name} {variant} {f'{clearance:g} m' * bool(clearance)}"

    def job():
        given = drystone.read(folder / "stock.obj")[0], drystone.read_catalogue(folder / listed["catalogue"])
        fractures = drystone.read_fractures(*folder.glob("fractures.obj"))
        return drystone.cut(
            *given, fractures, mode=listed["mode"], kerf=kerf, clearance=clearance, stop=drystone.Seconds(SECONDS)
        )

    took, plan = timed_and_saved("-".join(name.split()), job)
    target = float(listed["revenue"]) * next((own for start, own in SHARES.items() if name.startswith(start)), 1)
    revenues = target, plan.revenue, first_fit(plan), by_peer("py3dbp", plan), by_peer("packingsolver", plan)
    cells = ["-" if own is None else f"{own:,.{2 if own < 100 else 0}f}" for own in revenues]
    print(
        "|",
        " | ".join([" ".join(name.split()), *cells, f"{plan.volume_yield:.1%}", f"{plan.gap:.1%}", f"{took:.1f}"]),
        "|",
        flush=True,
    )


if __name__ == "__main__":
    drystone.cut(drystone.Box(1, 1, 1), [drystone.Product("cube", 1, 1, 1, 1)])  # loads the compiled code
    print("| Stock | Target | drystone | First fit | py3dbp | packingsolver | Yield | Gap | Seconds |")
    with (data() / "cutting" / "expected.csv").open() as file:
        for listed in csv.DictReader(file):
            if listed["folder"].startswith(tuple(sys.argv[1:] or [""])):
                row(listed)
    print(f"Peak memory: {peak_memory()}")
