"""The waller's rules: beds, copes, pins, firm seats, guessed surfaces and retained earth."""

from dataclasses import replace

import numpy as np
import pytest
from builders import cube
from scipy.spatial.transform import Rotation

import drystone
from drystone import Backfill, Craft, Envelope, InputError, Iterations, Solid, Waller
from drystone.geometry.guessed import guessed_triangles, with_guessed
from drystone.walling.craft.beds import bed_dips, mark_heads
from drystone.walling.craft.roles import cope_leans
from drystone.walling.search.tasks import Pinning
from drystone.walling.state.firmness import Firmness, is_firm

BLOCKS = [cube(f"block{k}", size=(0.3, 0.2, 0.1)) for k in range(12)]
ENVELOPE = Envelope.straight(0.6, 0.3, 0.3, 0.3)


def build(stones, envelope, **options):
    return drystone.wall(stones, envelope, stop=Iterations(1), trials=0, workers=1, **options)


def laid_at(places, stones=BLOCKS, envelope=ENVELOPE, **options):
    """Return the planner's state for stones whose centroids are moved to some places."""
    poses = {}
    for stone, place in zip(stones, places, strict=False):
        poses[stone.name] = np.eye(4)
        poses[stone.name][:3, 3] = place - stone.centroid
    return Waller(stones, envelope, as_built=poses, workers=1, **options)._built.wall


def turned(axis, degrees):
    return Rotation.from_euler(axis, degrees, degrees=True).as_matrix()[None]


@pytest.fixture(scope="module")
def site():
    return laid_at([], envelope=Envelope.straight(2, 0.3, 0.3, 0.3)).site


@pytest.mark.parametrize(
    ("axis", "degrees", "dip"),
    [("y", 30, 30), ("y", 210, 30), ("x", 30, 30), ("x", -30, 16.1), ("z", 30, 0)],
)
def test_a_bed_that_is_tipped_into_the_wall_counts_half(site, axis, degrees, dip):
    middle = site.to_local(np.array([[1.0, 0.0, 0.1]]))
    in_right_face = np.array([[0.0, 0.5]])
    dips = bed_dips(site, turned(axis, degrees), middle, in_right_face)
    assert dips == pytest.approx([dip], abs=0.01)


def test_only_stones_at_an_end_are_of_a_head(site):
    centres = site.to_local(np.array([[0.1, 0, 0.1], [1.0, 0, 0.1], [1.9, 0, 0.1]]))
    assert mark_heads(site, centres, np.full(3, 0.5)).tolist() == [True, False, True]


@pytest.mark.parametrize(("copes", "lean"), [("flat", 70), ("upright", 20)])
def test_a_cope_leans_from_the_way_that_it_is_to_lie(site, copes, lean):
    middle = site.to_local(np.array([[1.0, 0.0, 0.25]]))
    leans = cope_leans(site, turned("y", 70), middle, Craft(copes=copes))
    assert np.degrees(leans) == pytest.approx([lean])


@pytest.mark.parametrize(("copes", "height"), [("flat", 0.1), ("upright", 0.15)])
def test_copes_run_from_end_to_end_and_up_to_the_line(copes, height):
    body = Solid.box("body", (0, -0.15, 0), (0.31, 0.15, 0.3))
    slabs = [cube(f"slab{k}", size=(0.29, 0.15, 0.1)) for k in range(3)]
    envelope = Envelope.straight(0.31, 0.3 + height, 0.3, 0.3)
    craft = Craft(copes=copes, throughs=0, pinning=False)
    wall = build([body, *slabs], envelope, craft=craft, as_built={"body": np.eye(4)})
    kept = {rule.name: rule.kept for rule in wall.rules}
    assert kept["coping"] >= 0.9
    assert kept["cope line"] == 1
    for stone, solid in zip(wall.placements, wall.solids, strict=True):
        if stone.role == "cope":
            assert np.ptp(solid.bounds[:, 2]) == pytest.approx(height, abs=0.03)


def test_an_unknown_way_of_coping_is_refused():
    with pytest.raises(InputError, match="upright"):
        Craft(copes="slanted")


@pytest.mark.parametrize(("overhang", "firm"), [(0.1, True), (0.148, False)])
def test_a_stone_that_a_small_lean_would_tip_is_not_firm(overhang, firm):
    """Its centre is 50 mm up, so a lean of 0.08 carries its weight 4 mm along."""
    wall = laid_at([(0.15, 0, 0.05), (0.15 + overhang, 0, 0.15)])
    assert is_firm(wall.proof, Firmness())
    assert is_firm(wall.proof, Firmness(lean=(0.08, 0.0))) is firm


def test_a_pin_must_be_nipped():
    wall = laid_at([(0.15, 0, 0.05)])
    (perched,) = wall.laid
    normals = perched.contacts.normals.copy()
    normals[0] *= -1
    nipped = replace(perched, contacts=replace(perched.contacts, normals=normals))
    assert not Pinning().accepts(wall, perched)
    assert Pinning().accepts(wall, nipped)


def test_guessed_undersides_are_turned_up():
    scans = [with_guessed(block, block.normals[:, 2] < -0.5) for block in BLOCKS]
    wall = build(scans, Envelope.straight(0.6, 0.1, 0.3, 0.3), most=2)
    assert len(wall.solids) == 2
    for solid in wall.solids:
        assert (solid.normals[guessed_triangles(solid), 2] > 0.9).all()
    assert {rule.name: rule.kept for rule in wall.rules}["scanned beds"] == 1


def test_bearing_on_a_guess_is_found():
    scans = [with_guessed(block, block.normals[:, 2] > 0.5) for block in BLOCKS]
    wall = laid_at([(0.15, 0, 0.05), (0.2, 0.02, 0.15)], scans)
    assert [wall.bears_on_guess(stone) for stone in wall.laid] == [False, True]


@pytest.mark.parametrize(("y", "level"), [(0.3, 0.15), (0.1, 0.05)])
def test_earth_follows_the_back_face_and_not_the_core(y, level):
    places = [(0.15, 0.3, 0.05), (0.15, 0.095, 0.05), (0.15, y - 0.005, 0.15)]
    wall = laid_at(places, envelope=Envelope.straight(0.3, 0.5, 0.8, 0.8), earth=Backfill())
    heights = wall.problem.back.points[:, 2]
    assert heights[wall._earth.is_pressed].max() == pytest.approx(heights[heights < level].max())
