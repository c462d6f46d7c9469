"""Density and time of each method on real stones, placed and then settled.

python benchmarks/packing.py
"""

import time

from fixtures import data

import drystone

print("| Stones | Method | Density as placed | Settled | Verdict | Seconds |\n|---|---|---|---|---|---|")
drystone.pack(drystone.read(data() / "stones" / "eth30")[:2], drystone.Box(2, 2))  # loads the compiled code
for name, side in (("eth30", 3.5), ("epfl60", 0.5)):
    stones, box = drystone.read(data() / "stones" / name), drystone.Box(side, side)
    for method in ("skyline", "voxel"):
        placed = drystone.pack(stones, box, method=method, settle=False)
        start = time.perf_counter()
        pile = drystone.pack(stones, box, method=method)
        took = time.perf_counter() - start
        print(f"| {name} | {method} | {placed.density:.3f} | {pile.density:.3f} | {pile.verdict} | {took:.0f} |")
