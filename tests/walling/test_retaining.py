"""A retaining wall of blocks: the gate's forecast of its earth, and taking down what would move."""

from dataclasses import replace

import numpy as np

from drystone import Backfill, Envelope, Iterations, Solid, Waller
from drystone._core.search import Search
from drystone.geometry.solid import rigid_matrix
from drystone.walling.assessment import judge_wall
from drystone.walling.search.tasks import Filling
from drystone.walling.taking_down import until_it_holds

SKIN = 1e-5  # m


def block(name, low, size):
    """A box with its lowest corner at `low`, clear of whatever it lies on."""
    return Solid.box(name, low, np.add(low, size) - SKIN)


def laid_in_place(wall, name):
    """Return the wall with a stone where it was given, or None if the gate refuses it."""
    index = wall.inventory.index[name]
    centre = wall.site.to_local(wall.inventory.stones[index].centroid)
    seating, neighbours = wall.start_seating(index, np.eye(3), centre)
    in_place = rigid_matrix(np.eye(3), np.zeros(3))
    stone = wall.finish_seating(index, seating, neighbours, in_place)
    return wall.try_add(replace(stone, volume_inside=stone.body.solid.volume))


def bare_site(stones, height, **earth):
    envelope = Envelope.straight(0.6, height, 0.6, 0.6)
    return Waller(stones, envelope, method="dense", earth=Backfill(**earth))._built.wall


def test_a_stone_may_not_bridge_one_that_the_earth_would_then_push_in():
    footings = [
        block("left", (0.0, -0.1, 0), (0.2, 0.4, 0.1)),
        block("right", (0.4, -0.1, 0), (0.2, 0.4, 0.1)),
        block("low", (0.21, 0.18, 0), (0.18, 0.12, 0.09)),
        block("level", (0.21, 0.18, 0), (0.18, 0.12, 0.1)),
    ]
    lintel = block("lintel", (0.05, -0.1, 0.1), (0.5, 0.4, 0.1))
    wall = bare_site([*footings, lintel], height=0.9)
    wall = laid_in_place(laid_in_place(wall, "left"), "right")
    assert laid_in_place(laid_in_place(wall, "level"), "lintel") is not None
    assert laid_in_place(laid_in_place(wall, "low"), "lintel") is None


def test_a_stone_that_the_earth_would_move_is_taken_down():
    footing = block("footing", (0, -0.3, 0), (0.6, 0.6, 0.15))
    sliver = block("sliver", (0, 0.25, 0.15), (0.6, 0.05, 0.15))
    front = block("front", (0, -0.3, 0.15), (0.6, 0.35, 0.15))
    deep = [block(f"deep_{k}", (0, 0, 0), (0.18, 0.22, 0.13)) for k in range(5)]
    built = bare_site([footing, front, sliver, *deep], 0.3, surcharge=1500)
    built = laid_in_place(laid_in_place(built, "footing"), "front")
    planned = laid_in_place(built.without_earth(), "sliver")
    planned.problem = built.problem
    assert judge_wall(planned).moving == ("sliver",)

    rebuilt = until_it_holds(built, planned, [Filling()], Search(Iterations(1), 0, 1))
    assert judge_wall(rebuilt).is_stable
    assert rebuilt.laid[:2] == built.laid
    assert rebuilt.volume > planned.volume
