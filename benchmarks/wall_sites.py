"""Walls on site: going on from a survey or a scan, a wall on a slope, and a mended gap."""

import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from fixtures import at_least, data, timed_and_saved
from manifold3d import Manifold
from scipy.spatial.transform import Rotation
from walls import SECONDS, WALLS, fixture

import drystone
from drystone import Envelope, Ground, Iterations, Seconds
from drystone._core.arrays import unit
from drystone.files.formats.obj import obj_text
from drystone.geometry.mesh.manifolds import as_manifold, from_manifold
from drystone.geometry.solid import rigid_matrix

SEEDS = range(3)
NOISE = 1e-3  # m
SLOPE = 15  # degrees
STOP = Seconds(SECONDS)


@cache
def planned(name, seed):
    """Return the wall that `walls.py` has kept, or else plan it."""
    kept = Path(os.environ.get("DRYSTONE_KEEP", ""), f"{name}-craft-{seed}")
    if kept.is_dir():
        return drystone.load(kept)
    return drystone.wall(*fixture(name), stop=STOP, seed=seed, trials=0)


def first_half(plan):
    return plan.placements[: len(plan.placements) // 2]


def surveyed(stones, error, random):
    """Return poses that are each off by `error` in any direction, and turned by as much."""
    poses = {}
    for stone in stones:
        solid = stone.body.solid
        shift, spin = error * unit(random.normal(size=(2, 3)))
        rotation = Rotation.from_rotvec(2 * spin / solid.diagonal).as_matrix()
        motion = rigid_matrix(rotation, solid.centroid + shift - rotation @ solid.centroid)
        poses[stone.name] = motion @ stone.matrix
    return poses


def noisy_survey(plan, seed):
    return {"as_built": surveyed(first_half(plan), NOISE, np.random.default_rng(seed))}


def five_laid_off(plan, seed):
    half = first_half(plan)
    direction = unit(np.random.default_rng(seed).normal(size=3) * [1.0, 1.0, 0.0])
    motion = rigid_matrix(np.eye(3), 3 * NOISE * direction)
    poses = {stone.name: motion @ stone.matrix for stone in half[-5:]}
    return {"laid": len(half), "as_built": poses}


def site_scan(plan, seed):
    """Scan the half-built wall with the simulator that lies beside the data."""
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "half.obj"
        model.write_text(obj_text([stone.body.solid for stone in first_half(plan)]))
        script = data().parent / "make_scan.py"
        subprocess.run([sys.executable, script, "site", model, str(seed), folder], check=True)
        return {"scan": drystone.read_ground(Path(folder) / "site.ply").points}


def going_on_row(name, words, built):
    def resume(seed):
        plan = planned(name, seed)
        given = built(plan, seed)
        return timed_and_saved(
            f"{name}-{built.__name__}-{seed}",
            lambda: drystone.resume_wall(plan, stop=Iterations(1), **given),
        )

    times, walls = zip(*map(resume, SEEDS), strict=True)
    kept = [100 * wall.changes.share_kept for wall in walls]
    return {
        "Wall": name,
        "What is built": words,
        "Least kept (%)": at_least(min(kept), 80, ".0f"),
        "Each seed": ", ".join(f"{share:.0f}" for share in kept),
        "Stable": at_least(sum(wall.verdict == "stable" for wall in walls), len(walls), "d"),
        "Stage tilt": ", ".join(f"{wall.reserve.tilt:g}" for wall in walls),
        "Most seconds": f"{max(times):.0f}",
    }


def going_on():
    for name in WALLS:
        yield going_on_row(name, "Half, measured 1 mm off", noisy_survey)
        yield going_on_row(name, "Half, the last five shifted by 3 mm", five_laid_off)
    yield going_on_row("garden", "A scan of half", site_scan)


def on_a_slope(name, seed):
    stones, _ = fixture(name)
    length = WALLS[name][1][0]
    corners = length * np.array([[-1.0, -1.0], [2.0, -1.0], [2.0, 1.0], [-1.0, 1.0]])
    ground = Ground(np.c_[corners, corners[:, 0] * np.tan(np.radians(SLOPE))])
    return stones, Envelope.straight(*WALLS[name][1], ground=ground)


def with_a_gap(name, seed):
    """Return the stones and an old wall, twice as long, that has slumped to a V in its middle."""
    stones, _ = fixture(name)
    length, height, base, top = WALLS[name][1]
    envelope = Envelope.straight(2 * length, height, base, top)
    edges = [(0.75, 0.2), (1.25, 0.2), (0.45, 1.1), (1.55, 1.1)]
    corners = [(x * length, y, z * height) for x, z in edges for y in (-base, base)]
    old = as_manifold(envelope.solid, np.zeros(3)) - Manifold.hull_points(corners)
    return [*stones, from_manifold("support_old_wall", old)], envelope


def ground_row(name, words, site):
    def build(seed):
        stones, envelope = site(name, seed)
        return timed_and_saved(
            f"{name}-{site.__name__}-{seed}",
            lambda: drystone.wall(stones, envelope, stop=Iterations(5), seed=seed, trials=0),
        )[1]

    walls = [build(seed) for seed in SEEDS]
    return {
        "Wall": name,
        "Site": words,
        "Least fill": at_least(min(wall.fill for wall in walls), 0.55, ".3f"),
        "Each seed": ", ".join(f"{wall.fill:.3f}" for wall in walls),
        "Stable": at_least(sum(wall.verdict == "stable" for wall in walls), len(walls), "d"),
    }


def real_ground():
    for name in WALLS:
        yield ground_row(name, f"A slope of {SLOPE} degrees", on_a_slope)
        yield ground_row(name, "A gap", with_a_gap)
