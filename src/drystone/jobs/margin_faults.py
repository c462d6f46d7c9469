"""The ways in which a margin's evidence can fail its figure."""

import math
from collections.abc import Iterator

import numpy as np

from drystone.arrays import norm
from drystone.jobs.check_result import CheckResult
from drystone.jobs.faults import contact_faults, force_faults
from drystone.stability.evidence import BALANCE, factor_by_work
from drystone.stability.loading import Loading
from drystone.stability.loads.base import bearing
from drystone.stability.margins import Margin
from drystone.stability.verdict import Stability


def margin_faults(result: CheckResult) -> Iterator[str]:
    """Each finite figure but the safety factor has forces of its own, under the very loads that it stands for."""
    states = result.states
    if len(states) > 1 and result.forces is None:
        yield from contact_faults(result.stability)
    for name, state in list(states.items())[1:]:
        yield from (f"{name.capitalize()}: {fault}" for fault in force_faults(state))
    if result.movement and not _alike(result.movement, result.stability.loading):
        yield "Movement: its loads are not those of the verdict."
    for margin in result.margins:
        faults = figure_faults(margin, result.dead, result.stability.loading)
        yield from (f"{margin.name.capitalize()}: {fault}" for fault in faults)


def figure_faults(margin: Margin, dead: Loading, verdicts: Loading) -> Iterator[str]:
    """Whether a margin's forces are for the dead load and its own, or else for the loads of the verdict."""
    value, state, live = margin.value, margin.state, margin.live
    if value is None or not math.isfinite(value) or margin.kind == "safety factor":
        return
    if not state or state.forces is None:
        if value or not live:
            yield "no forces are given."
        return
    if margin.flow == "without dilatancy" and state.method != "coupled":
        yield "its forces are not by the coupled method."
    if margin.kind in ("load factor", "tilt"):
        factor = _factor(margin, value)
        if not live or not _alike(state, dead + factor * live):
            yield "its forces are for other loads than the figure says."
        elif margin.upper is not None:
            upper = None if state.mechanism is None else factor_by_work(state.statics, state.mechanism, dead, live)
            if upper is None or not math.isclose(upper, _factor(margin, margin.upper), rel_tol=1e-6, abs_tol=1e-9):
                yield "the work of its mechanism gives another figure."
    elif not _alike(state, verdicts):
        yield "its loads are not those of the verdict."
    elif margin.kind != "least friction":
        thrust = -state.forces[list(margin.contacts)].sum(axis=0) @ bearing(margin.where or 0.0)
        if abs(thrust - value) > BALANCE * norm(state.forces).sum():
            yield f"its forces give a thrust of {thrust:.6g} N."


def _factor(margin: Margin, figure: float) -> float:
    return math.tan(math.radians(figure)) if margin.kind == "tilt" else figure


def _alike(state: Stability, loading: Loading) -> bool:
    assembly, own = state.assembly, state.loading.wrenches(state.assembly)
    apart = np.abs(own - loading.wrenches(assembly)).max(axis=1)
    return bool((apart <= BALANCE * (assembly.weights + np.abs(own).max(axis=1))).all())
