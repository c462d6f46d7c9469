"""From a planned wall to its result: the verdict, the margins, and how it keeps the rules."""

import logging
from dataclasses import replace

import numpy as np

from drystone._core.search import Progress, Search
from drystone.mechanics.assembly import GRAVITY, GROUND, Assembly
from drystone.mechanics.loading import Loading
from drystone.mechanics.loads.base import azimuth_vector
from drystone.results.placement import Placement
from drystone.statics.margins.limits import associative_limit
from drystone.statics.margins.margin import Margin
from drystone.statics.methods.coupled import by_coupling, continue_displacement
from drystone.statics.methods.program import Formulation
from drystone.statics.planned import require_seats
from drystone.statics.system import Statics
from drystone.statics.verdict import Stability
from drystone.walling.as_built import BuiltWall
from drystone.walling.course_order import course_of
from drystone.walling.craft.roles import role_by_place
from drystone.walling.craft.selection import StoneSelection
from drystone.walling.craft.workmanship import grade_rules, measure_shortfall
from drystone.walling.findings import MIN_SUPPORT_RISE
from drystone.walling.guesses import guessed_contacts
from drystone.walling.rebuilds import rebuild_with_errors
from drystone.walling.result import WallResult, WallStone, earth_level
from drystone.walling.settings import WallSettings
from drystone.walling.state.laid import LaidStone
from drystone.walling.state.wall import WallState

logger = logging.getLogger(__name__)


def assess_wall(
    wall: WallState,
    selection: StoneSelection,
    built: BuiltWall,
    method: str,
    settings: WallSettings,
    search: Search,
) -> WallResult:
    """Return the result for a wall that goes on from `built`, without its notes and leftovers."""
    problem, proof, envelope = wall.problem, wall.proof, wall.site.envelope
    search.on_progress(Progress("Judging the finished wall", 0.0))
    stability = judge_wall(wall)
    margins = [_tilt_margin(stability.statics, proof.reserve.azimuths)]
    if problem.back:
        earth = replace(stability.loading, acceleration=np.zeros(3))
        limit = associative_limit(stability.statics, Loading(), earth)
        margins.append(Margin.of("load factor", "associative", limit))
    logger.info("The finished wall's verdict: %s", stability.verdict)

    search.on_progress(Progress("Laying it again with errors", 0.0))
    trials = settings.trials
    if search.interruption.happened and trials != 0:  # whoever pressed Ctrl-C is waiting
        trials = 1
    rebuilds = rebuild_with_errors(wall, built.error, trials, search)
    placements = [describe_stone(wall, stone, stone.body.name in built) for stone in wall.laid]
    on_guess = guessed_contacts(stability)
    placements = [replace(s, guessed_contacts=on_guess.get(s.name, 0)) for s in placements]
    return WallResult(
        settings=settings,
        placements=tuple(placements),
        unplaced={},
        envelope=envelope,
        protrusion=wall.site.protrusion,
        stability=stability,
        friction=problem.friction,
        method=method,
        reserve=proof.reserve,
        stages=proof.stages,
        first_stage=proof.first_stage,
        margins=tuple(margins),
        rules=grade_rules(wall, selection),
        rebuilds=rebuilds,
        shortfall=measure_shortfall(wall),
        earth=problem.back.earth if problem.back else None,
    )


def judge_wall(wall: WallState) -> Stability:
    """Return the coupled verdict on a wall as it stands, under its weight and any earth."""
    statics = _whole_statics(wall)
    loading = Loading()
    start = np.pad(wall.displacement, ((0, len(wall.site.envelope.supports)), (0, 0)))
    if wall.problem.back:  # the gate's loads were only a forecast of these
        loading += _earth_on(wall)
        continued = continue_displacement(statics, loading, start, np.ones(len(start), np.bool_))
        start = start if continued is None else continued
    return require_seats(by_coupling(statics, loading, Formulation(), start))


def _earth_on(wall: WallState) -> Loading:
    assert wall.problem.back is not None
    solids = [stone.body.solid for stone in wall.laid]
    level = earth_level(wall.site.envelope, measure_shortfall(wall), solids)
    earth = wall.problem.back.on(solids, level)
    return replace(earth, bodies=earth.bodies + 1)  # the ground is body 0


def describe_stone(wall: WallState, stone: LaidStone, as_built: bool = False) -> WallStone:
    """Return a laid stone as the user sees it."""
    inventory = wall.inventory
    placement = Placement.of(inventory.stones[stone.index], stone.matrix, stone.body.density)
    role = stone.role or role_by_place(wall.site, stone)
    right_gap, left_gap = stone.lie.face_gaps
    return WallStone(
        stone.body,
        stone.matrix,
        placement.witness,
        stone.approach,
        role=role.value,
        course=course_of(wall, stone),
        face="right" if right_gap <= left_gap else "left",
        rests_on=_rests_on(wall, stone),
        as_built=as_built,
    )


def _rests_on(wall: WallState, stone: LaidStone) -> tuple[str, ...]:
    """Name the ground or the supports that bear a stone, and then the stones that do."""
    contacts = stone.contacts
    on_fixed = (contacts.a == 0) & (contacts.normals[:, 2] > MIN_SUPPORT_RISE)
    supports = wall.site.envelope.supports
    fixed = [supports[k].name if k >= 0 else GROUND for k in np.unique(stone.holders[on_fixed])]
    return (*fixed, *(wall.laid[k].body.name for k in stone.supports if k >= 0))


def _whole_statics(wall: WallState) -> Statics:
    """Return the system of the ground, the stones and then each support as a body of its own."""
    proof = wall.proof
    holders = np.concatenate([stone.holders for stone in wall.laid])
    firsts = np.where(holders < 0, proof.contacts.a, len(proof.bodies) + holders)
    assembly = Assembly([*proof.bodies, *wall.site.supports.bodies], proof.tolerance.gap)
    return Statics.of(assembly, replace(proof.contacts, a=firsts), wall.problem.friction)


def _tilt_margin(statics: Statics, azimuths: tuple[float, ...]) -> Margin:
    """Return the least tilt, over the azimuths, at which the wall falls with no earth."""
    limits = {
        azimuth: associative_limit(statics, Loading(), Loading(GRAVITY * azimuth_vector(azimuth)))
        for azimuth in azimuths
    }
    weakest = min(limits, key=lambda azimuth: limits[azimuth].factor or 0.0)
    return Margin.of("tilt", "associative", limits[weakest], weakest)
