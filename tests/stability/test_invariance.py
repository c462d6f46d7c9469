"""What must change neither a verdict nor a contact."""

import numpy as np
import pytest
from builders import PORTAL, SURVEY, arch, cube, equilibrium, prism, scaled, slab, subdivided, turn
from hypothesis import given
from hypothesis import strategies as st

MODELS = {
    "stack": ([cube("support"), cube("a", 0.2, 0.1, 1), cube("b", 0.6, 0, 2)], "stable"),
    "overhang": ([cube("support"), cube("a", 0.3, 0.1, 1), cube("b", 0.75, 0, 2)], "unstable"),
    "thick arch": (arch(0.15, 7), "stable"),
    "thin arch": (arch(0.08, 7), "unstable"),
    "portal": ([slab(), prism("portal", PORTAL), cube("key", 1), cube("cap", 2.4, 0, 2)], "stable"),
    "leaning": ([slab(), cube("wall", -1), prism("prop", [(0.6, 0), (0.7, 0.1), (0.1, 0.9), (0, 0.8)])], "stable"),
}


@pytest.mark.parametrize("name", MODELS)
@given(
    factor=st.sampled_from([1, 1e-3, 0.0254, 1e3]),
    density=st.floats(1e-2, 1e5),
    yaw=st.floats(0, 360),
    shift=st.sampled_from([(0, 0, 0), (-30, 7, -12), SURVEY]),
    seed=st.integers(0, 1000),
)
def test_units_density_position_yaw_order_and_triangulation_change_nothing(name, factor, density, yaw, shift, seed):
    model, verdict = MODELS[name]
    random = np.random.default_rng(seed)
    changed = [subdivided(model[k]) if random.random() < 0.5 else model[k] for k in random.permutation(len(model))]
    changed = [scaled(solid.moved(turn("z", yaw, shift)), factor) for solid in changed]
    before, after = equilibrium(model), equilibrium(changed, density=density)
    assert before.verdict == after.verdict == verdict
    assert set(before.moving) == set(after.moving)
    areas = [sorted(joint.area for joint in result.joints) for result in (before, after)]
    assert np.divide(areas[1], factor**2) == pytest.approx(areas[0], rel=1e-6)
