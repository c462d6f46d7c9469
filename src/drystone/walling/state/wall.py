"""A wall as far as it is built, and the gate that each new stone must pass.

The gate has two halves. `WallState.try_seat` asks what concerns the stone alone, and
`WallState.try_add` whether the whole stage then stands.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from drystone._core.arrays import Array, Bools, Ints
from drystone.mechanics.assembly import Assembly, Body
from drystone.mechanics.contacts.points import Contacts
from drystone.mechanics.contacts.search import find_contacts
from drystone.mechanics.loading import Loading
from drystone.statics.methods.coupled import try_quick_coupling
from drystone.statics.system import Statics
from drystone.walling.approach import find_approach
from drystone.walling.meshes import CONTACT_GAP, boxes_meeting, grow_box
from drystone.walling.reserve import Reserve
from drystone.walling.state.distances import LaidDistances
from drystone.walling.state.earth import RetainedEarth
from drystone.walling.state.guesses import is_guessed_at
from drystone.walling.state.height_map import WallHeightMap
from drystone.walling.state.holding import looseness
from drystone.walling.state.laid import LaidStone, StoneRole
from drystone.walling.state.params import RESOLVE_RADII
from drystone.walling.state.problem import WallProblem
from drystone.walling.state.proof import WallProof
from drystone.walling.state.seating import Seating
from drystone.walling.state.sliding import Surroundings
from drystone.walling.state.trials import Trials


class WallState:
    """The stones laid so far, the maps that the search reads, and the proof of every stage.

    Attributes
    ----------
    laid
        The stones, in the order of laying.
    bounds, centres, ends
        The box, the centroid and the ends along the wall of each of those.
    available
        Whether each stone of the inventory may still be laid.
    height_map, grids
        The laid stones as trials meet them.
    proof
        The forces at every stage.
    """

    def __init__(self, problem: WallProblem) -> None:
        self.problem = problem
        self.site = problem.site
        self.inventory = problem.inventory
        self.laid: tuple[LaidStone, ...] = ()
        self.bounds: Array = np.empty((0, 2, 3))
        self.centres: Array = np.empty((0, 3))
        self.ends: Array = np.empty((0, 2, 2))
        self.available: Bools = np.ones(len(problem.inventory), np.bool_)
        self.height_map = WallHeightMap.empty(problem.site.ceiling, problem.site.bare)
        self.grids = LaidDistances.empty(problem.site)
        self.proof = WallProof.empty(problem)
        self._earth = RetainedEarth.afresh(problem, self.proof, self.proof.displacement)

    @property
    def volume(self) -> float:
        """The stone inside the envelope, in cubed typical diagonals."""
        return sum(stone.volume_inside for stone in self.laid) / self.site.size**3

    @property
    def fill(self) -> float:
        """The stone inside the envelope, over the room that it has."""
        return self.volume * self.site.size**3 / self.site.envelope.room

    @property
    def displacement(self) -> Array:
        """The displacement under the weight and any earth: a start for the coupled verdict."""
        loaded = self._earth if self.problem.back else self.proof
        return self.proof.pad_displacement(loaded.displacement)

    @property
    def surroundings(self) -> Surroundings:
        """All that a trial stone meets."""
        return Surroundings(
            distances=self.grids.distances,
            owners=self.grids.owners,
            formwork=self.site.formwork,
            height_map=self.height_map,
            across=self.site.across,
            points=self.inventory.points,
            hold=self.problem.hold,
        )

    def has_role(self, role: StoneRole) -> Bools:
        """Mark the laid stones that were given a role."""
        return np.array([stone.role is role for stone in self.laid], np.bool_)

    def own_axes(self, stone: LaidStone) -> Array:  # -> (3, 3)
        """Return a stone's length, width and thickness as it lies, as columns of unit vectors."""
        return np.array(stone.rotation @ self.inventory.axes[stone.index].T)

    def bears_on_guess(self, stone: LaidStone) -> bool:
        """Return whether a stone touches earlier ones where its surface, or theirs, is a guess."""
        if not self.inventory.guessed.any():
            return False
        contacts = stone.contacts
        for number in np.unique(contacts.a):
            joint = contacts[contacts.a == number]
            if is_guessed_at(self.proof.bodies[number].solid, joint.points, joint.normals):
                return True
        return is_guessed_at(stone.body.solid, contacts.points, -contacts.normals)

    def copy(self) -> "WallState":
        """Return a wall to which stones can be added without changing this one."""
        wall = copy(self)
        wall.grids = self.grids.copy()
        wall.height_map = self.height_map.copy()
        wall.available = self.available.copy()
        return wall

    def with_less_tilt(self, degrees: float) -> "WallState":
        """Return the wall with so many degrees of spare tilt given up. It shares these grids."""
        wall = copy(self)
        wall.proof = self.proof.with_less_tilt(degrees)
        return wall

    def without_earth(self) -> "WallState":
        """Return the wall with a gate that takes no account of earth. It shares these grids."""
        wall = copy(self)
        wall.problem = copy(self.problem)
        wall.problem.back = None
        return wall

    def with_earth_of(self, other: "WallState") -> "WallState":
        """Return the wall with the earth of one that has the same stones in another order."""
        bodies = {stone.index: number for number, stone in enumerate(other.laid, 1)}
        order = [0, *(bodies[stone.index] for stone in self.laid)]
        wall = copy(self)
        wall.problem = other.problem
        wall._earth = RetainedEarth.afresh(wall.problem, wall.proof, other.displacement[order])
        return wall

    def try_seat(self, trials: Trials, k: int) -> LaidStone | None:
        """Return trial `k` seated on the original meshes, or None if it fails by itself.

        It must come to rest, stay in the envelope, have a way in, and hold without wedging.
        """
        problem, site, params = self.problem, self.site, self.problem.params
        index = int(trials.stones[k])
        centre = trials.centres[k]
        rotation = trials.rotations[k] @ self.inventory.axes[index]
        seating, neighbours = self.start_seating(index, rotation, centre)
        seating.push_home(trials.pushes[k], site.formwork)
        at_rest = seating.fall(problem.reserve.friction, params.max_fall_steps)
        if not at_rest or not seating.is_clear():
            return None
        across = site.across[site.cell(centre)]
        unheld = looseness(seating.contacts(), problem.hold, across, params.max_looseness)
        if unheld > params.max_looseness:
            return None

        stone = self.finish_seating(index, seating, neighbours)
        volume_inside, protrusion = site.envelope.holds(stone.body.solid)
        if protrusion > site.protrusion:
            return None
        approach = self.find_approach(stone)
        if approach is None or not self.holds_alone(stone):
            return None
        return replace(stone, approach=approach, volume_inside=volume_inside)

    def try_add(
        self,
        stone: LaidStone,
        *,
        reuse_grids: bool = False,
        radii: Sequence[float] = RESOLVE_RADII,
    ) -> "WallState | None":
        """Return the wall with `stone` added, or None if that stage cannot be shown to stand.

        Parameters
        ----------
        reuse_grids
            Write into this wall's grids and height map. Do not search from this wall afterwards.
        radii
            Distances in plan, in typical diagonals, within which forces are solved again. They are
            tried in turn.
        """
        proof = self.proof.try_add(stone.body, stone.contacts, radii)
        return None if proof is None else self.try_lay(stone, proof, reuse_grids=reuse_grids)

    def try_lay(
        self, stone: LaidStone, balanced: WallProof, *, reuse_grids: bool = False
    ) -> "WallState | None":
        """Do the rest of `try_add`, given the proof with forces for the stone's stage."""
        earth = self._earth.try_raise(self.problem, balanced)
        if earth is None:
            return None
        proof = balanced.check_wedging(self.problem.friction)
        if proof is None:
            return None

        wall = copy(self) if reuse_grids else self.copy()
        wall.proof = proof
        wall._earth = earth
        wall._add_to_grids(stone)
        wall.append(stone)
        return wall

    def try_built(self, stones: Sequence[LaidStone], reserve: Reserve) -> "WallState | None":
        """Return this bare site with some stones as one stage, or None if they lack that margin."""
        problem = self.problem.with_reserve(reserve)
        proof: WallProof | None = WallProof.empty(problem)
        if proof and stones:
            bodies = [stone.body for stone in stones]
            proof = proof.of_built(bodies, [stone.contacts for stone in stones], problem.friction)
        if proof is None:
            return None
        wall = self.copy()
        wall.problem = problem
        wall.proof = proof
        wall._earth = RetainedEarth.afresh(problem, proof, proof.displacement)
        for stone in stones:
            wall._add_to_grids(stone)
            wall.append(stone)
        return wall

    def append(self, stone: LaidStone) -> None:
        """Add a stone to the order alone. Others can be seated on it, but trials do not see it."""
        self.laid = (*self.laid, stone)
        self.bounds = np.vstack([self.bounds, stone.mesh.bounds[None]])
        self.centres = np.vstack([self.centres, stone.centre])
        self.ends = np.vstack([self.ends, stone.lie.ends[None]])
        self.available = self.available.copy()  # another wall may share it
        self.available[stone.index] = False

    def start_seating(self, index: int, rotation: Array, centre: Array) -> tuple[Seating, Ints]:
        """Return a stone ready to be seated, and the places in the order of its neighbours."""
        params, tolerance = self.problem.params, self.problem.tolerance
        mesh = self.problem.mesh(index)
        roam_box = grow_box(mesh.posed(rotation, centre).bounds, params.seating.roam)
        neighbours = np.flatnonzero(boxes_meeting(self.bounds, roam_box))
        meshes = [self.laid[k].mesh for k in neighbours]
        meshes += [self.site.supports.meshes[k] for k in self.site.supports.meeting(roam_box)]
        skin = params.skin_share * tolerance.gap / tolerance.size
        return Seating(mesh, rotation, centre, meshes, skin, params.seating), neighbours

    def finish_seating(
        self, index: int, seating: Seating, neighbours: Ints, matrix: Array | None = None
    ) -> LaidStone:
        """Return a stone where its seating has left it, with its contacts.

        A `matrix` that is given must be that same pose. It is kept to the last digit.
        """
        rotation, centre = seating.rotation, seating.centre
        solid = self.inventory.stones[index]
        if matrix is None:
            matrix = self.site.pose_matrix(rotation, centre, solid)
        body = Body(solid.moved(matrix), self.problem.densities[index])

        mesh = self.problem.mesh(index).posed(rotation, centre)
        within_reach = seating.neighbours_within(2 * CONTACT_GAP)
        close = neighbours[within_reach[within_reach < len(neighbours)]]  # the rest are supports
        contacts, holders = self._find_contacts(body, mesh.bounds, close)
        return LaidStone(
            index=index,
            rotation=rotation,
            centre=centre,
            matrix=matrix,
            body=body,
            mesh=mesh,
            lie=self.site.measure_lie(mesh.tree.vertices, centre),
            contacts=contacts,
            holders=holders,
        )

    def holds_alone(self, stone: LaidStone) -> bool:
        """Return whether a stone rests on something and needs no wedging, with the others fixed."""
        others, renumbered = np.unique(stone.contacts.a, return_inverse=True)
        contacts = replace(stone.contacts, a=renumbered, b=np.full_like(renumbered, len(others)))
        if not (contacts.normals[:, 2] > self.problem.params.min_rise).any():
            return False
        assembly = Assembly([*self._fixed(others), stone.body], self.problem.tolerance)
        statics = Statics.of(assembly, contacts, self.problem.reserve.friction)
        return try_quick_coupling(statics, Loading()) is not None

    def find_approach(self, stone: LaidStone) -> Array | None:
        """Return a direction in which a stone can travel in past the laid ones, if any is found."""
        supports = self.site.supports
        meshes = [*(other.mesh for other in self.laid), *supports.meshes]
        return find_approach(stone.mesh, meshes, np.vstack([self.bounds, supports.bounds]))

    def _find_contacts(self, body: Body, box: Array, close: Ints) -> tuple[Contacts, Ints]:
        """Return a new stone's contacts, numbered as in the proof, and the support at each or -1.

        In the proof the ground and every support are body 0, and the stones follow in order.
        """
        supports = self.site.supports
        near = supports.meeting(grow_box(box, 2 * CONTACT_GAP))
        level_ground = np.zeros(0 if self.site.envelope.terrain else 1, np.int64)
        numbers = np.r_[level_ground, 1 + close]
        fixed = [*self._fixed(numbers), *(supports.bodies[k] for k in near)]
        contacts = find_contacts(Assembly([*fixed, body], self.problem.tolerance)).contacts
        holders = np.r_[np.full(len(numbers), -1), near][contacts.a]
        numbers = np.r_[numbers, np.zeros_like(near), len(self.laid) + 1]
        return replace(contacts, a=numbers[contacts.a], b=numbers[contacts.b]), holders

    def _add_to_grids(self, stone: LaidStone) -> None:
        to_site = self.inventory.axes[stone.index] @ stone.rotation.T
        arms = self.inventory.points[stone.index] @ to_site
        self.height_map.add(stone.centre, np.ascontiguousarray(arms, np.float64))
        self.grids.add(stone.mesh, owner=len(self.laid))

    def _fixed(self, numbers: Ints) -> list[Body]:
        """Return some bodies of the proof, all held fixed."""
        return [
            replace(self.laid[number - 1].body, fixed=True) if number else self.problem.ground
            for number in numbers
        ]
