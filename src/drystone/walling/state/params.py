"""The tuning of the gate: the tests that a stone must pass before it is laid."""

from dataclasses import dataclass

from drystone.walling.state.seating import DEFAULT_SEATING, SeatingParams

# Distances in plan, in typical diagonals, within which forces may change when a stone is laid:
# at first, and if that will not do.
RESOLVE_RADII = (1.2, 2.2)


@dataclass(frozen=True)
class GateParams:
    """The tuning of the gate. It decides which stones are found to pass, not what is proven.

    Lengths are in typical diagonals.
    """

    seating: SeatingParams = DEFAULT_SEATING
    # What is left between stones that touch, as a share of the gap within which contacts are found.
    skin_share: float = 0.3
    # Steps within which a trial must stop falling. It has been pushed home, so it needs few.
    max_fall_steps: int = 10
    # The share of its weight that a seated stone's contacts may leave unheld.
    max_looseness: float = 0.03
    # The upward part that some contact's normal must have, or the stone hangs between others.
    min_rise: float = 0.1
    # Stones among which wedging is looked for first, which refuses most bad stones cheaply.
    wedging_neighbours: int = 80
    # Stones among which one is looked for that errors, or the courses to come, would loosen.
    firm_neighbours: int = 16
    # How far below its supports a new stone's elastic displacement starts, so that it bears.
    initial_sink: float = 0.3
    # Earth is raised on the patches of the back that are within this of a stone.
    earth_reach: float = 0.5
    # A stone within the first of the back raises the earth, for the second each way along it.
    back_reach: float = 0.25
    earth_spread: float = 0.6
    # A hole in the back bears earth too, once any stone lies this much higher.
    hole_depth: float = 0.7
    # The factor on the earth, since the finished wall shares it out a little differently.
    earth_margin: float = 1.2
    # A stone that comes this near the crest bears the earth above it too.
    crest_reach: float = 0.2
    # The courses to come fill this share of the room above a stone, but for a layer at the top.
    likely_fill: float = 0.5
    unsure_top: float = 0.4
    # None of them reaches a stone within this, in plan, of a higher one.
    narrow_slot: float = 0.08


DEFAULT_GATE = GateParams()
