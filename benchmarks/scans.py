"""`scan` and `locate` on simulated scans of real stones, and on real clouds. Times are CPU's."""

import csv
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from fixtures import at_least, at_most, data, timed_process
from scipy.spatial.transform import Rotation

import drystone
from drystone.geometry.clouds.points import surface_samples, tree_of
from drystone.geometry.solid import rigid_matrix
from drystone.shapes.scanner import YardScanner

FOLDERS = ("epfl60", "epfl87", "eth30")
SEEDS = (1, 2, 3)


def chosen_stones(folder, count, seed):
    files = sorted((data() / "stones" / folder).glob("*.ply"))
    return drystone.read(*np.random.default_rng(seed).choice(files, count, replace=False))


def scanner_for(stones, **settings):
    return YardScanner(size=np.median([stone.diagonal for stone in stones]), **settings)


def simulated_yard(stones, seed, touching=False, **settings):
    """Return the stones as they lie at first, and the two scans."""
    scanner = scanner_for(stones, **settings)
    layouts = [
        scanner.lay_out(stones, turned=over, touching=touching, seed=seed) for over in (0, 1)
    ]
    return layouts[0], *(scanner.scan(layout, seed) for layout in layouts)


def errors_of(result, truth):
    """Return each scanned stone's error in volume, beside the true stone that is nearest."""
    centres = tree_of(np.array([stone.centroid for stone in truth]))
    nearest = centres.query([solid.centroid for solid in result.stones])[1]
    volumes = np.array([solid.volume for solid in result.stones])
    return np.abs(volumes / [truth[k].volume for k in nearest] - 1), nearest


def yard_row(yards):
    """Score some yards, each as its true stones and its two scans."""
    total = found = good = wrong = doubtful = 0
    worst, seconds, guesses = 0.0, [], []
    for truth, top, turned in yards:
        start = time.process_time()
        result = drystone.scan(top, turned)
        seconds.append((time.process_time() - start) / len(truth))
        errors, nearest = errors_of(result, truth)
        is_joined = np.array([stone.status == "joined" for stone in result.inventory])
        total += len(truth)
        found += (np.bincount(nearest) == 1).sum()
        good += (is_joined & (errors <= 0.02)).sum()
        wrong += (is_joined & (errors > 0.02)).sum()
        doubtful += len(result.doubtful)
        worst = max(worst, errors[is_joined].max(initial=0))
        guesses.append(100 * np.median(errors_of(drystone.scan(top), truth)[0]))
    return {
        "Found": at_least(found, total, "d"),
        "Joined within 2%, %": at_least(100 * good / total, 96, ".1f"),
        "Doubtful": doubtful,
        "Wrongly called good": at_most(wrong, 0),
        "Worst join, %": f"{100 * worst:.1f}",
        "Top alone: median error, %": f"{min(guesses):.1f} to {at_most(max(guesses), 10, '.1f')}",
        "CPU s a stone": f"{min(seconds):.2f} to {at_most(max(seconds), 1, '.2f')}",
    }


def yards():
    for folder in FOLDERS:
        simulated = (simulated_yard(chosen_stones(folder, 25, seed), seed) for seed in SEEDS)
        yield {"Stones": folder, **yard_row(simulated)}


def hard_yards():
    for label, settings in {
        "Touching in rows": {"touching": True},
        "A slope of 1 in 3": {"slope": 1 / 3},
        "Three times as rough": {"roughness": 1 / 50},
        "A quarter of the points, thrice the noise": {"spacing": 1 / 50, "noise": 1 / 200},
    }.items():
        simulated = (simulated_yard(chosen_stones(f, 9, 1), 1, **settings) for f in FOLDERS[1:])
        yield {"Yard": label, **yard_row(simulated)}


def clouds():
    with (data() / "clouds" / "expected.csv").open() as file:
        for row in csv.DictReader(file):
            (stone,) = drystone.read(data() / "clouds" / row["file"])
            error = 100 * abs(stone.volume / float(row["volume"]) - 1)
            yield {"Cloud": row["file"], "Off the published volume, %": at_most(error, 2, ".1f")}


def memory():
    stones = chosen_stones("eth30", 25, 1)
    scanner = scanner_for(stones)
    points = scanner.scan(scanner.lay_out(stones))
    copies = 20_000_000 // len(points) + 1
    random = np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "dense.ply"
        with path.open("wb") as file:
            header = ["ply", "format binary_little_endian 1.0"]
            header += [f"element vertex {copies * len(points)}"]
            header += [*(f"property double {axis}" for axis in "xyz"), "end_header\n"]
            file.write("\n".join(header).encode())
            for _ in range(copies):
                shifts = random.normal(0, scanner.size / 300, points.shape)
                file.write((points + shifts + [4e5, 5e6, 300]).astype("<f8").tobytes())
        out = Path(folder) / "out"
        _, peak, _ = timed_process(sys.executable, "-m", "drystone", "scan", path, "--out", out)
        found = len(drystone.load(out).inventory)
    yield {"Points": f"{copies * len(points):,}", "Found": found, "GB": at_most(peak, 4, ".1f")}


def misplaced(stone, share, random):
    """Shift a stone by a share of its diagonal, and turn it by twice as many radians."""
    shift, axis = Rotation.random(2, rng=random).apply([1, 0, 0])
    turn = Rotation.from_rotvec(2 * share * axis).as_matrix()
    centre = stone.centroid
    return stone.moved(rigid_matrix(turn, centre - turn @ centre + share * stone.diagonal * shift))


def locating_rows(built, points):
    """Locate the stones of a wall from plans that are ever further from it."""
    tree = tree_of(points)
    shown = []
    for stone in built:
        samples = surface_samples(stone.vertices[stone.triangles], 1000).points
        shown.append((tree.query(samples)[0] < stone.diagonal / 70).mean())
    is_shown = np.array(shown) >= 0.25
    for share in (0.01, 0.05, 0.12):
        random = np.random.default_rng(1)
        planned = [misplaced(stone, share, random) for stone in built]
        start = time.process_time()
        sightings = drystone.locate(points, planned)
        seconds = time.process_time() - start
        is_found = np.array([each.state in ("in place", "out of place") for each in sightings])
        errors = np.array([
            np.linalg.norm(plan.moved(each.motion).vertices - true.vertices, axis=1).max()
            / true.diagonal
            for true, plan, each in zip(built, planned, sightings, strict=True)
        ])  # fmt: skip
        yield {
            "Off the plan, % of a diagonal": f"{100 * share:.0f}",
            "Stones": len(built),
            "Located of those a quarter seen": at_least(
                sum(is_found & is_shown), sum(is_shown), "d"
            ),
            "Located of the rest": sum(is_found & ~is_shown),
            "Called missing": at_most(sum(each.state == "missing" for each in sightings), 0),
            "Worst error, % of a diagonal": at_most(100 * errors[is_found].max(), 0.5, ".2f"),
            "CPU s a stone": f"{seconds / len(built):.2f}",
        }


def locating():
    stones = drystone.read(data() / "stones" / "epfl87")
    envelope = drystone.Envelope.straight(length=0.7, height=0.45, base=0.34, top=0.3)
    wall = drystone.wall(stones, envelope, method="dense", stop=drystone.Iterations(3))
    laid = {placement.name for placement in wall.placements}
    built = [solid for solid in wall.solids if solid.name in laid]
    scanner = scanner_for(built, slope=0, swell=0, roughness=0)
    yield from locating_rows(built, scanner.scan(built))
