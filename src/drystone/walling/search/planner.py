"""Building a wall one stone at a time, by beam search.

Each node of the beam is a wall, with a ranked list of offers for its next stone. In a round, the
most promising nodes each lay the first offer that passes the gate, and then search for new offers.
With little time, or a wall of many stones, the beam has a single node.
"""

import logging
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from drystone._core.arrays import Array, Bools, Ints
from drystone._core.search import Search
from drystone.walling.search.effort import (
    DEFAULT_EFFORT,
    EffortParams,
    EffortSchedule,
    count_stones_to_lay,
)
from drystone.walling.search.finalists import DEFAULT_FINALISTS, FinalistParams, FinalistSearch
from drystone.walling.search.starts import DEFAULT_STARTS, StartParams, StartSampler
from drystone.walling.search.tasks import TYPICAL_VOLUME, Filling
from drystone.walling.state.firmness import Firmness, is_firm
from drystone.walling.state.laid import LaidStone
from drystone.walling.state.params import RESOLVE_RADII
from drystone.walling.state.trials import Trials
from drystone.walling.state.wall import WallState

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class PlannerParams:
    """The tuning of the beam search. Lengths are in typical diagonals."""

    effort: EffortParams = DEFAULT_EFFORT
    finalists: FinalistParams = DEFAULT_FINALISTS
    starts: StartParams = DEFAULT_STARTS
    # In a wall of more stones than this, one node with all the trials does better than a beam.
    max_beam_stones: int = 60
    # In such a wall the first stones get only this part of an even share of the time: the gate
    # refuses ever more stones, so the last take the longest.
    early_share: float = 0.9
    # The beam has a node for each so many trials of a round, within a count and bytes of grids.
    trials_per_node: int = 1500
    max_nodes: int = 64
    max_bytes: float = 4e8
    # The most nodes that grow from one, so that the beam stays varied.
    max_children: int = 3
    # A node gains by a stone that fills more than this share of the room that it takes.
    break_even_fill: float = 0.68
    # What a unit of the rules' cost counts as, in typical volumes of lost stone; and the part of
    # that which counts when finished walls are compared.
    rule_weight: float = 0.5
    final_rule_share: float = 0.5
    # After so many failed proofs in a row, so many degrees of the spare tilt are given up.
    failures_before_easing: int = 5
    easing_degrees: float = 1.5
    # A stone must bear so many of its own weights for each unit of wall above it, beyond a
    # thickness that no stone will fill, and at most so many.
    overburden_per_height: float = 3.0
    overburden_free_height: float = 0.2
    max_overburden: float = 3.0
    # The sideways share of gravity that it must bear along the wall, where no stage is tilted.
    lean: float = 0.08
    # Rounds without a stone after which one that is not firm will do.
    firm_misses: int = 3
    # How many seated stones the task may defer before the first of them is tried after all.
    max_deferred: int = 6
    # How many refused places a node remembers.
    max_refusals: int = 240
    # What a round with no offer counts against a task's patience.
    empty_round_misses: int = 3
    # Degrees of tilt beyond the stages' with which a wall is begun, with and without the rules.
    # A wall that is begun at its limit soon refuses every stone.
    spare_tilt_craft: float = 11.0
    spare_tilt_dense: float = 5.0
    # Degrees less for a wall of few stones, whose beam finds ways round dead ends.
    spare_tilt_relief: float = 5.0
    # Spare tilt stops at this share of the angle of friction, near which little stands.
    max_tilt_share: float = 0.65

    def target_tilt(self, tilt: float, friction: float, spare: float, stones: float) -> float:
        """Return the tilt at which to begin a wall of about so many stones, in degrees.

        `tilt` and `friction` are those at which every stage must stand.
        """
        target = tilt + spare
        if stones <= self.max_beam_stones:
            target -= self.spare_tilt_relief
        steepest = self.max_tilt_share * math.degrees(math.atan(friction))
        return max(tilt, min(target, steepest))


DEFAULT_PLANNER = PlannerParams()


class _StoneOffer(NamedTuple):
    """A candidate for the next stone, with the scores that a node would have after laying it."""

    trial: Trials  # a batch of one
    promise: float
    rule_loss: float


@dataclass(frozen=True, eq=False)
class BeamNode:
    """One version of the wall, and the state of the search for its next stone.

    Attributes
    ----------
    tasks
        Those that are left, from the one in hand. A node with none is finished.
    allowed
        A map of the cells that the task in hand has not given up.
    cells
        Those from which the offers were drawn.
    offers
        For the next stone, from the best on.
    refused
        The centres of the latest offers that failed.
    misses
        Counts the rounds since a stone was laid in this stretch.
    promise
        The score by which unfinished nodes are compared, as a volume.
    rule_loss
        The breaches of the waller's rules so far, as a lost volume.
    """

    wall: WallState
    tasks: tuple[Filling, ...]
    allowed: Bools
    cells: Ints = field(default_factory=lambda: np.empty((0, 2), np.int64))
    offers: tuple[_StoneOffer, ...] = ()
    refused: Array = field(default_factory=lambda: np.empty((0, 3)))
    misses: int = 0
    promise: float = 0.0
    rule_loss: float = 0.0


class _Branch(NamedTuple):
    """A node with a share of its offers. Only the main branch goes on if all of those fail."""

    node: BeamNode
    is_main: bool


def plan_wall(
    wall: WallState,
    tasks: Sequence[Filling],
    search: Search,
    most: int | None = None,
    params: PlannerParams = DEFAULT_PLANNER,
) -> WallState:
    """Return the best wall that is found by carrying out some tasks in turn.

    Up to `most` more stones are laid. `wall` is not changed. Ctrl-C returns the wall so far.
    """
    random = np.random.default_rng([search.seed, len(wall.laid)])
    max_stones = len(wall.laid) + (most or len(wall.inventory))
    likely_stones = count_stones_to_lay(wall, params.effort)
    is_large = likely_stones > params.max_beam_stones
    max_width = min(params.max_nodes, max(1, params.max_bytes // wall.grids.nbytes))
    if most == 1 or is_large:
        max_width = 1
    logger.info("Planning a wall with room for about %.0f more stones", likely_stones)

    def merit(node: BeamNode) -> float:
        return node.wall.volume - params.final_rule_share * node.rule_loss

    beam = [BeamNode(wall.copy(), tuple(tasks), allowed=wall.site.inside)]
    finished: list[BeamNode] = []  # the best alone, since each holds its grids
    early_share = params.early_share if is_large else 1.0
    schedule = EffortSchedule(search, max_stones, early_share, params.effort)
    log_interval = max(5, round(likely_stones / 10))
    next_log = len(wall.laid) + log_interval
    with search.interruption.caught(), ThreadPoolExecutor(search.workers) as pool:
        while beam:
            leader = beam[0]
            effort = schedule.begin_round(leader.wall, leader.tasks)
            width = int(np.clip(effort // params.trials_per_node, 1, max_width))
            branches = _choose_branches(beam, width, params)
            logger.debug("A round of %d trials on %d branches", effort, len(branches))
            if len(leader.wall.laid) >= next_log:
                _log_wall(leader.tasks[0].name, leader.wall)
                next_log += log_interval

            # The threads share out the branches, or the trials of a lone branch.
            generators = random.spawn(len(branches))
            share = effort // len(branches)
            advance = partial(_advance, effort=share, max_stones=max_stones, params=params)
            if len(branches) == 1:
                outcomes = [advance(branches[0], generators[0], pool=pool)]
            else:
                outcomes = list(pool.map(advance, branches, generators))

            nodes = [node for node in outcomes if node is not None]
            finished += [node for node in nodes if not node.tasks]
            finished = [max(finished, key=merit)] if finished else []
            beam = [node for node in nodes if node.tasks]
    best = max([*finished, *beam], key=merit).wall
    _log_wall("Planned", best)
    return best


def _log_wall(stage: str, wall: WallState) -> None:
    message = "%s: %d stones at a fill of %.3f, standing at a tilt of %.1f degrees"
    logger.info(message, stage, len(wall.laid), wall.fill, wall.proof.target.tilt)


def _choose_branches(beam: list[BeamNode], width: int, params: PlannerParams) -> list[_Branch]:
    """Return a branch for each of the most promising offers. A node deals its offers among them."""
    promises = []
    for k, node in enumerate(beam):
        promises += [(offer.promise, k) for offer in node.offers[: params.max_children]]
        if not node.offers:
            promises.append((node.promise, k))
    branch_counts = Counter(k for _, k in sorted(promises, reverse=True)[:width])

    branches = []
    for k, count in branch_counts.items():
        for first in range(count):
            node = replace(beam[k], offers=beam[k].offers[first::count])
            branches.append(_Branch(node, is_main=first == 0))
    return branches


def _advance(
    branch: _Branch,
    random: np.random.Generator,
    *,
    effort: int,
    max_stones: int,
    params: PlannerParams,
    pool: Executor | None = None,
) -> BeamNode | None:
    """Lay a stone if an offer passes the gate, and find new offers. None drops the branch.

    A branch that is given the pool is the only one, so its grids need no copy.
    """
    node = _lay_first_offer(branch.node, params, reuse_grids=pool is not None)
    if node is None:
        if not branch.is_main:
            return None
        node = _count_miss(branch.node, params)

    wall = node.wall
    while node.tasks and len(wall.laid) < max_stones:
        task = node.tasks[0]
        cells = task.next_stretch(wall, node.allowed)
        if len(cells):
            sampler = StartSampler(wall.problem, random, params.starts)
            search = FinalistSearch(wall, task, node.refused, pool, params.finalists)
            finalists = search.run(cells, sampler, int(task.effort * effort))
            return replace(node, cells=cells, offers=_make_offers(node, finalists, params))
        node = replace(node, tasks=node.tasks[1:], allowed=wall.site.inside, misses=0)
    return replace(node, tasks=())


def _count_miss(node: BeamNode, params: PlannerParams) -> BeamNode:
    """Return a node that laid no stone. Once its patience runs out, it gives up the stretch."""
    if not len(node.cells):  # the first round, before any search
        return node
    if node.misses + 1 < node.tasks[0].patience:
        misses = node.misses + (1 if node.offers else params.empty_round_misses)
        return replace(node, misses=misses, refused=_add_refusals(node, node.offers, params))
    allowed = node.allowed.copy()
    allowed[*node.cells.T] = False
    return replace(node, allowed=allowed, misses=0)


def _lay_first_offer(
    node: BeamNode, params: PlannerParams, *, reuse_grids: bool
) -> BeamNode | None:
    """Return the node with the first offer that passes the gate laid, or None if none does.

    Where several stones in a row fail the proof, they are tried again with less spare tilt. A node
    that has missed already is less choosy: it asks for less firmness, and eases after any failure.
    """
    wall = node.wall
    untried = _seat_offers(node, params)
    retries: list[tuple[int, LaidStone]] = []
    while True:
        failed = []
        for rank, stone in chain(retries, untried):
            grown = None
            if proof := wall.proof.try_add(stone.body, stone.contacts, RESOLVE_RADII):
                firmness = _ask_firmness(wall, stone, node.misses, params)
                if firmness is not None and not is_firm(proof, firmness):
                    continue  # less tilt would not help it
                grown = wall.try_lay(stone, proof, reuse_grids=reuse_grids)
            if grown is not None:
                return replace(
                    node,
                    wall=grown,
                    refused=_add_refusals(node, node.offers[:rank], params),
                    misses=0,
                    promise=node.offers[rank].promise,
                    rule_loss=node.offers[rank].rule_loss,
                )
            failed.append((rank, stone))
            if len(failed) == params.failures_before_easing and wall.proof.has_spare_tilt:
                break
        enough_to_ease = 1 if node.misses else params.failures_before_easing
        if len(failed) < enough_to_ease or not wall.proof.has_spare_tilt:
            return None
        wall = wall.with_less_tilt(params.easing_degrees)
        retries = failed


def _seat_offers(node: BeamNode, params: PlannerParams) -> Iterator[tuple[int, LaidStone]]:
    """Yield the rank and the stone of each offer that can be seated, some of them deferred."""
    wall, task = node.wall, node.tasks[0]
    deferred = []
    for rank, offer in enumerate(node.offers):
        stone = wall.try_seat(offer.trial, 0)
        if stone is None or not task.accepts(wall, stone):
            continue
        stone = replace(stone, role=task.role(wall, stone))
        if not task.should_defer(wall, stone):
            yield rank, stone
            continue
        deferred.append((rank, stone))
        if len(deferred) > params.max_deferred:
            yield deferred.pop(0)
    yield from deferred


def _ask_firmness(
    wall: WallState, stone: LaidStone, misses: int, params: PlannerParams
) -> Firmness | None:
    """Return how firm a stone must be. That falls with the rounds in which none was laid."""
    if misses:
        return Firmness() if misses < params.firm_misses else None
    height_above = wall.site.crest_at(stone.centre) - stone.mesh.bounds[1, 2]
    overburden = params.overburden_per_height * (height_above - params.overburden_free_height)
    if overburden >= params.max_overburden:  # the courses to come will hold it along the wall
        return Firmness(params.max_overburden)
    x, y = params.lean * wall.site.across[wall.site.cell(stone.centre)]
    return Firmness(max(0.0, float(overburden)), lean=(y, -x))


def _add_refusals(node: BeamNode, offers: Sequence[_StoneOffer], params: PlannerParams) -> Array:
    centres = np.vstack([node.refused, *(offer.trial.centres for offer in offers)])
    return centres[-params.max_refusals :]


def _make_offers(node: BeamNode, trials: Trials, params: PlannerParams) -> tuple[_StoneOffer, ...]:
    """Score some finalists. A stone's later poses are moved back, so that branches differ."""
    volumes = node.wall.inventory.volumes[trials.stones]
    rule_costs = node.tasks[0].costs(node.wall, trials).rules
    rule_losses = params.rule_weight * TYPICAL_VOLUME * rule_costs
    promises = node.promise + volumes - params.break_even_fill * trials.room_taken - rule_losses

    is_repeat = np.tril(trials.stones[:, None] == trials.stones, -1).any(axis=1)
    ranks = np.arange(trials.size) + np.where(is_repeat, 2 * params.max_children, 0)
    return tuple(
        _StoneOffer(trials.select(np.array([k])), promises[k], node.rule_loss + rule_losses[k])
        for k in ranks.argsort(kind="stable")
    )
