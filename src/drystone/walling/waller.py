"""A wall in the making: `Waller` plans stone by stone, from the stones as they were laid."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from typing import Literal, TypeAlias, get_args

from drystone._core.arrays import Array
from drystone._core.errors import DrystoneError, InputError, require_choice, require_positive
from drystone._core.search import (
    INTERRUPTED,
    Interruption,
    Iterations,
    OnProgress,
    Progress,
    Search,
    Seconds,
    Stop,
    cores,
    finishing,
    ignore,
)
from drystone._core.wording import choose_from
from drystone.files.account import notes_of
from drystone.files.model import Model
from drystone.files.plausibility import wall_doubts
from drystone.geometry.solid import Solid
from drystone.mechanics.assembly import (
    DENSITY,
    FRICTION,
    GROUND,
    named_as_support,
    require_distinct,
)
from drystone.mechanics.materials import doubtful_friction
from drystone.results.stones import weighed_stones
from drystone.walling.as_built import BuiltWall
from drystone.walling.assessment import assess_wall, describe_stone
from drystone.walling.backfill import Backfill
from drystone.walling.course_order import by_courses
from drystone.walling.craft.options import Craft
from drystone.walling.craft.selection import StoneSelection
from drystone.walling.craft.tasks import craft_tasks
from drystone.walling.envelope import Envelope
from drystone.walling.keeping import KeptPlan, keep_plan, plan_changes, plan_for
from drystone.walling.poses import AsBuiltError
from drystone.walling.reserve import Reserve
from drystone.walling.result import WallResult, WallStone
from drystone.walling.screening import screen_stones
from drystone.walling.search.drop import drop_wall
from drystone.walling.search.effort import count_stones_above, default_seconds
from drystone.walling.search.planner import DEFAULT_PLANNER, plan_wall
from drystone.walling.search.tasks import Filling, Pinning
from drystone.walling.settings import STAGE_TILT, WallSettings
from drystone.walling.state.inventory import Inventory
from drystone.walling.state.problem import WallProblem
from drystone.walling.state.site import Site
from drystone.walling.state.wall import WallState
from drystone.walling.taking_down import until_it_holds
from drystone.walling.terms import (
    as_envelope,
    choose_earth,
    require_in_scale,
    require_settings,
    support_notes,
)
from drystone.walling.verify import wall_faults

logger = logging.getLogger(__name__)

Method: TypeAlias = Literal["craft", "dense", "drop"]

STAGE_FRICTION = 0.775  # as a share of the verdict's friction
PLACEMENT_ERROR = 0.01  # typical diagonals
NEXT_STONES_STOP = Iterations(3)  # the effort, by default, when only a few stones are asked for
STRUCK_OUT = "it is struck out"


class Waller:
    """A wall in the making. It keeps the laid stones, so that planning the next one is quick.

    On site, call `suggest`, lay that stone, and `record` where it came to lie. `finish` plans the
    rest at any time.

    Parameters
    ----------
    stones, envelope, method, craft, max_lift, earth, stage_friction, stage_tilt
        As for `wall`: lengths in metres, masses in kg and angles in degrees.
    placement_error, trials, as_built, struck, earlier, friction, density, seed, workers
        Likewise.

    Raises
    ------
    InputError
        If a setting is not possible, no stone is usable, or an as-built stone overlaps another or
        does not stand.
    """

    def __init__(
        self,
        stones: Iterable[Solid],
        envelope: Envelope | Solid,
        *,
        method: Method = "craft",
        craft: Craft | None = None,
        max_lift: float | None = None,
        earth: Backfill | None = None,
        stage_friction: float | None = None,
        stage_tilt: float = STAGE_TILT,
        placement_error: float | None = None,
        trials: int | None = None,
        as_built: Mapping[str, Array] | None = None,
        struck: Iterable[str] = (),
        earlier: WallResult | None = None,
        friction: float = FRICTION,
        density: float = DENSITY,
        seed: int = 0,
        workers: int | None = None,
    ) -> None:
        require_choice("method", method, get_args(Method))
        require_settings(friction, density, max_lift, placement_error, stage_friction)
        if trials is not None:
            require_positive("count of trials", trials, or_zero=True)
        envelope = as_envelope(envelope)
        weighed = weighed_stones(stones, density)
        supports = [s for s in weighed if s.name in weighed.supports or named_as_support(s.name)]
        given = [stone for stone in weighed if stone not in supports]
        envelope = envelope.among(supports)
        require_distinct([*given, *envelope.supports], reserved=[GROUND])
        self._names = [stone.name for stone in given]
        self._method = method
        self._earlier = earlier
        self._stock = Model(tuple(given), densities=weighed.densities)
        self._craft = craft or Craft()
        self._search = Search(Iterations(1), seed, cores(workers))

        earth, earth_notes = choose_earth(earth, as_built)
        self._notes = (
            *notes_of(weighed, envelope, as_built),
            *doubtful_friction(friction),
            *support_notes(envelope, earth),
            *earth_notes,
        )

        struck = [struck] if isinstance(struck, str) else list(struck)
        as_built = as_built or {}
        self._require_known(struck)
        self._require_known(as_built)
        barred = dict.fromkeys(struck, STRUCK_OUT)
        measured = {name: pose for name, pose in as_built.items() if name not in barred}
        usable, self._left_out = screen_stones(
            given, weighed.densities, envelope, max_lift, barred, built=measured
        )
        require_in_scale(envelope, usable)
        logger.info("%d of %d stones are usable", len(usable), len(given))
        self._notes += tuple(wall_doubts(envelope.width, usable, placement_error or 0.0))

        self._settings = WallSettings(
            craft=asdict(self._craft),
            max_lift=max_lift,
            stage_friction=stage_friction,
            stage_tilt=stage_tilt,
            trials=trials,
            site_notes=envelope.notes,
        )
        if stage_friction is None:
            stage_friction = STAGE_FRICTION * friction
        reserve = Reserve(stage_friction, stage_tilt, envelope.azimuths)
        with ThreadPoolExecutor(self._search.workers) as pool:
            inventory = Inventory(usable, pool)
        protrusion = earlier.protrusion if earlier else inventory.protrusion
        site = Site(envelope, inventory.size, protrusion)
        problem = WallProblem(
            inventory,
            site,
            reserve=reserve,
            target_tilt=_target_tilt(method, reserve, site, inventory),
            friction=friction,
            densities=[weighed.densities[stone.name] for stone in usable],
            earth=earth,
        )
        error = placement_error or PLACEMENT_ERROR * inventory.size
        self._plan = plan_for(earlier, given)
        self._built = BuiltWall(problem, error, self._plan)
        self._built.record(measured)

    def suggest(self, stop: Stop | None = None) -> WallStone | None:
        """Choose the next stone and its pose. It counts as laid only once it is recorded.

        Parameters
        ----------
        stop
            How long to search. By default three `Iterations`, of a thousand trials each.

        Returns
        -------
        WallStone or None
            None where no more can be laid.

        Raises
        ------
        KeyboardInterrupt
            On Ctrl-C. Nothing is then changed.
        """
        built = self._built.wall
        tasks = self._tasks(StoneSelection(built, self._craft))
        search = replace(self._search, stop=stop or NEXT_STONES_STOP, interruption=Interruption())
        planned = keep_plan(built, self._plan, self._built.error, search, most=1).wall
        if len(planned.laid) == len(built.laid) and not search.interruption.happened:
            planned = plan_wall(built, tasks, search, most=1)
        if search.interruption.happened:
            raise KeyboardInterrupt
        if len(planned.laid) == len(built.laid):
            return None
        return describe_stone(planned, planned.laid[-1])

    def record(self, name: str, matrix: Array) -> None:
        """Take a stone as laid, where it was measured. It need not be the one suggested.

        Parameters
        ----------
        name
            Of the stone.
        matrix
            The 4 x 4 motion from the stone as it was given, in metres.

        Raises
        ------
        InputError
            If the stone is unknown, left out or laid already, or if in that pose it overlaps
            another or does not stand. Nothing is then changed.
        """
        self._require_known([name])
        if name in self._left_out or name in self._built:
            problem = self._left_out.get(name, "it is laid already")
            remedy = "Give it in `as_built` to a new Waller"
            raise AsBuiltError(problem, remedy, item=f"as-built '{name}'")
        self._built.record({name: matrix})

    def strike(self, name: str) -> None:
        """Leave out a stone that is broken or lost, or that has been lifted off the wall.

        Parameters
        ----------
        name
            Of the stone.

        Raises
        ------
        InputError
            If the stone is unknown, or the other laid stones do not stand without it.
        """
        self._require_known([name])
        self._built.strike(name)
        self._left_out[name] = STRUCK_OUT

    def finish(
        self, *, stop: Stop | None = None, most: int | None = None, on_progress: OnProgress = ignore
    ) -> WallResult:
        """Plan the rest of the wall. The planned stones do not count as laid.

        Parameters
        ----------
        stop, most, on_progress
            As for `wall`.

        Returns
        -------
        WallResult
            The recorded stones and then the planned ones. It has passed a recheck.

        Raises
        ------
        InputError
            If no stone can be laid, or `most` is given with the drop method.
        """
        if most is not None:
            require_positive("count of stones", most)
            if self._method == "drop":
                problem = "the drop method plans whole walls"
                raise InputError(problem, "Use craft or dense", item="count of stones")
        built = self._built.wall
        selection = StoneSelection(built, self._craft)
        search = replace(self._search, on_progress=on_progress, interruption=Interruption())
        kept = keep_plan(built, self._plan, self._built.error, search, most)
        planned = kept.wall
        more = most and most - (len(planned.laid) - len(built.laid))
        if more != 0 and not search.interruption.happened and not self._is_all_kept(kept):
            stop = stop or (NEXT_STONES_STOP if most else Seconds(default_seconds(planned)))
            search = replace(search, stop=stop)
            if self._method == "drop":
                planned = drop_wall(planned, search)
            else:
                tasks = self._tasks(selection)
                planned = plan_wall(planned, tasks, search, more)
                if planned.laid and not most and not search.interruption.happened:
                    planned = until_it_holds(kept.wall, planned, tasks, search)

        if not planned.laid:
            if search.interruption.happened:
                raise KeyboardInterrupt
            problem = "no stone can be laid so that it stands inside it"
            remedy = "Check --units, widen the wall, or ask for less of a margin"
            raise InputError(problem, remedy, item="envelope")
        with finishing():
            if not most and not search.interruption.happened:
                search.on_progress(Progress("Putting it in order of courses", 0.0))
                planned = by_courses(kept.wall, planned)
            result = self._conclude(planned, selection, search, most)
        if self._earlier is None:
            return result
        changes = plan_changes(built, kept, planned, self._plan)
        in_plan = {stone.name for stone in self._plan}
        reshaped = [stone.name for stone in self._earlier.placements if stone.name not in in_plan]
        dropped = (*changes.dropped, *(name for name in reshaped if name not in self._built))
        return replace(result, changes=replace(changes, dropped=dropped))

    def _is_all_kept(self, kept: KeptPlan) -> bool:
        """Return whether an earlier plan was whole and stands as it was, with no stone added."""
        earlier = self._earlier
        if earlier is None or earlier.interrupted or earlier.shortfall or earlier.settings.most:
            return False
        known = {*earlier.unplaced, *(stone.name for stone in self._plan)}
        return not kept.dropped and known >= set(self._names)

    def _conclude(
        self, wall: WallState, selection: StoneSelection, search: Search, most: int | None
    ) -> WallResult:
        """Assess a planned wall, add what only this class knows, and recheck the result."""
        struck = tuple(name for name, why in self._left_out.items() if why is STRUCK_OUT)
        settings = replace(self._settings, most=most, struck=struck)
        result = assess_wall(wall, selection, self._built, self._method, settings, search)
        laid = {stone.name for stone in result.placements}
        interrupted = search.interruption.happened
        why = INTERRUPTED if interrupted else "no place was found for it"
        unplaced = {name: self._left_out.get(name, why) for name in self._names if name not in laid}
        notes = (*self._notes, *self._built.notes())
        result = replace(result, unplaced=unplaced, notes=notes, stock=self._stock)
        if interrupted:  # a rule that was not reached says nothing of the inventory
            rules = tuple(replace(rule, shortage="") for rule in result.rules)
            result = replace(result, interrupted=True, rules=rules)

        search.on_progress(Progress("Verifying", 0.0))
        for fault in wall_faults(result):
            raise DrystoneError(
                f"The wall failed its own recheck, which is a fault in drystone. {fault}"
            )
        return result

    def _tasks(self, selection: StoneSelection) -> Sequence[Filling]:
        return craft_tasks(selection) if self._method == "craft" else [Filling(), Pinning()]

    def _require_known(self, names: Iterable[str]) -> None:
        unknown = set(names) - set(self._names)
        if unknown:
            name = min(unknown)
            raise InputError(f"'{name}' is not one of the stones", choose_from(name, self._names))


def _target_tilt(method: Method, reserve: Reserve, site: Site, inventory: Inventory) -> float:
    """Return the tilt at which a method begins a wall, in degrees."""
    params = DEFAULT_PLANNER
    spare = {"craft": params.spare_tilt_craft, "dense": params.spare_tilt_dense, "drop": 0.0}
    stones = count_stones_above(site, 0.0, inventory.volumes)
    return params.target_tilt(reserve.tilt, reserve.friction, spare[method], stones)
