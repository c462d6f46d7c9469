"""The creep to equilibrium finds what Newton's method does, and nothing where nothing holds."""

import numpy as np
import pytest
from builders import arch, cube, sideways, slab

import drystone
from drystone.mechanics.assembly import GRAVITY
from drystone.mechanics.loading import Loading
from drystone.statics.methods.coupled import (
    CouplingParams,
    by_coupling,
    continue_displacement,
    try_creeping,
)
from drystone.statics.methods.program import Formulation


def statics_of(solids, friction):
    return drystone.check(solids, friction=friction, let_go=False).stability.statics


def tilted(degrees):
    return Loading(np.array(sideways(degrees)) - [0, 0, GRAVITY])


@pytest.mark.parametrize(
    ("friction", "limit"), [(0.3, 16.70), (2.0, 26.57)], ids=["slides", "tips"]
)
def test_a_block_is_held_up_to_its_limit_and_no_further(friction, limit):
    statics = statics_of([slab(), cube("block", size=(1, 1, 2))], friction)
    assert try_creeping(statics, tilted(limit - 0.2)).is_stable
    assert try_creeping(statics, tilted(limit + 0.2)) is None


@pytest.mark.parametrize(("thickness", "stands"), [(0.11, True), (0.105, False)])
def test_a_semicircle_needs_the_thickness_of_milankovitch(thickness, stands):
    statics = statics_of([slab(), *arch(thickness, 36)], 1.0)
    assert (try_creeping(statics, Loading()) is not None) == stands


def test_a_block_between_upright_faces_is_not_held():
    cheeks = [cube("support_left", x=-1), cube("support_right", x=1)]
    assert try_creeping(statics_of([*cheeks, cube("block")], 0.84), Loading()) is None


@pytest.mark.parametrize(("overhang", "stands"), [(0.45, True), (0.55, False)])
@pytest.mark.parametrize("near_count", [1, 3])
def test_a_displacement_is_continued_only_to_a_cap_that_is_held(overhang, stands, near_count):
    pier = [slab(), cube("foot"), cube("shaft", z=1)]
    before = drystone.check(pier).stability.displacement
    statics = statics_of([*pier, cube("cap", x=overhang, z=2)], 0.6)
    start = np.vstack([before, 2 * before[-1]])
    near = np.arange(4) >= 4 - near_count
    found = continue_displacement(statics, Loading(), start, near)
    assert (found is not None) == stands


@pytest.mark.parametrize(("thickness", "verdict"), [(0.11, "stable"), (0.105, "unstable")])
def test_the_short_creep_of_a_large_model_changes_no_verdict(thickness, verdict):
    statics = statics_of([slab(), *arch(thickness, 36)], 1.0)
    as_large = CouplingParams(large_bodies=1)
    assert by_coupling(statics, Loading(), Formulation(), params=as_large).verdict == verdict
