"""Each job's result as things to look at."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from drystone.files.exhibit import Colour, Exhibit, Item, State, Steps
from drystone.geometry.solid import Solid
from drystone.geometry.surface import Surface
from drystone.report.marks import FRACTURE, MOVING, PRODUCTS, ROLES, STONE, SUPPORT, clipped, outline, state_of, varied
from drystone.report.summary import kilograms, metres, money
from drystone.stability.assembly import Body
from drystone.stability.joints import joints_of
from drystone.stability.verdict import Stability

if TYPE_CHECKING:
    from drystone.jobs.check_result import CheckResult
    from drystone.jobs.cut_result import CutResult
    from drystone.jobs.pack_result import PackResult
    from drystone.jobs.wall_result import WallResult


def check_exhibit(result: "CheckResult") -> Exhibit:
    moving = {*result.moving, *filter(None, [result.culprit])}
    items = [
        _item(body, SUPPORT if body.fixed else varied(MOVING if body.name in moving else STONE, k))
        for k, body in enumerate(result.bodies)
    ]
    states = [state_of(f"the {name}", own, result.joints_at[name]) for name, own in result.states.items()]
    key = [("supports", SUPPORT)] * any(body.fixed for body in result.bodies) + [("bodies that move", MOVING)] * bool(
        moving
    )
    return Exhibit(items, (), states, None, key, result.stability, result.friction)


def pack_exhibit(result: "PackResult") -> Exhibit:
    bodies, inside = [own.body for own in result.placements], result.boundary
    if result.box and not result.box.height:
        inside = Solid.box(inside.name, inside.bounds[0], [*inside.bounds[1, :2], result.used_height])
    skin, edges = outline("container", inside)
    items = [_item(body, varied(STONE, k), f"number {k + 1}") for k, body in enumerate(bodies)]
    held = _holders(result.stability, "container")
    return Exhibit(
        [*items, *held, *skin],
        edges,
        _forces(result.stability),
        _order("Loading order", bodies),
        (),
        result.stability,
        result.friction,
    )


def wall_exhibit(result: "WallResult") -> Exhibit:
    stones = result.placements
    (skin, edges) = outline("envelope", result.envelope.solid)
    items = [
        _item(
            own.body,
            varied(ROLES.get(own.role, STONE), k),
            f"number {k + 1}, {own.role}, course {own.course}, on {', '.join(own.rests_on)}",
        )
        for k, own in enumerate(stones)
    ]
    key = [(f"{role}s", colour) for role, colour in ROLES.items() if any(own.role == role for own in stones)]
    steps = _order("Build order", [own.body for own in stones])
    held = _holders(result.stability, "ground")
    return Exhibit(
        [*items, *held, *skin], edges, _forces(result.stability), steps, key, result.stability, result.friction
    )


def cut_exhibit(result: "CutResult") -> Exhibit:
    values = Counter[str]()
    for piece in result.pieces:
        values[piece.product] += round(1e6 * piece.value) + 1
    colours = {name: PRODUCTS[k % len(PRODUCTS)] for k, (name, _) in enumerate(values.most_common())}
    items = []
    for k, (piece, solid) in enumerate(zip(result.pieces, result.solids, strict=True)):
        size = " x ".join(f"{side:.4g}" for side in piece.size)
        chance = f", sound in {result.risk.chances[k]:.0%} of samples" if result.risk else ""
        words = (
            f"{piece.product}, {size} m, {kilograms(piece.volume * result.density)}, worth {money(piece.value)}{chance}"
        )
        items.append(Item(solid, "pieces", colours[piece.product], "body", result.density, words))
    own = (result.stock.vertices - result.frame[:3, 3]) @ result.frame[:3, :3]
    box = np.array([own.min(axis=0), own.max(axis=0)]) + 0.012 * result.stock.diagonal * np.array([[-1], [1]])
    for fracture in result.fractures:
        if len(points := clipped(fracture, result.frame, box).reshape(-1, 3)):
            items.append(
                Item(
                    Surface(fracture.name, points, np.arange(len(points)).reshape(-1, 3)),
                    "fractures",
                    FRACTURE,
                    "drawing",
                )
            )
    skin, edges = outline("stock", result.stock)
    return Exhibit([*items, *skin], edges, (), _cuts(result), list(colours.items())[: len(PRODUCTS)])


def _item(body: Body, colour: Colour, words: str = "") -> Item:
    if body.fixed:
        return Item(body.solid, "supports", colour, "support", body.density, "a support")
    return Item(
        body.solid, "bodies", colour, "body", body.density, ", ".join(filter(None, (kilograms(body.mass), words)))
    )


def _holders(stability: Stability | None, layer: str) -> list[Item]:
    return [
        Item(body.solid, layer, SUPPORT, "holder")
        for body in (stability.assembly.bodies if stability else ())
        if body.fixed
    ]


def _forces(stability: Stability | None) -> list[State]:
    """Among rubble they are a thicket, so they start switched off."""
    if not stability:
        return []
    forces = state_of("the verdict", stability, joints_of(stability)).strokes[:1]
    return [State("the verdict", [own._replace(off=True) for own in forces], (), None, None)]


def _order(title: str, bodies: Sequence[Body]) -> Steps:
    labels = [f"{k} of {len(bodies)}: {body.name}" for k, body in enumerate(bodies, 1)]
    return Steps(title, ["Before the first stone", *labels], list(range(len(bodies) + 1)))


def _cuts(result: "CutResult") -> Steps:
    """A piece is shown once the cut that frees it is made. The last step shows the whole plan."""
    labels = [
        f"Cut {n}: block {cut.parent} at {'xyz'[cut.axis]} = {metres(cut.offset)}, {cut.area:.3g} m2"
        for n, cut in enumerate(result.cuts, 1)
    ]
    counts = np.searchsorted([piece.block for piece in result.pieces], 2 * np.arange(len(labels) + 1), "right").tolist()
    faces = np.reshape(list(result.cut_faces()), (-1, 4, 3))
    return Steps("Cuts", ["Before the first cut", *labels, "The whole plan"], [*counts, len(result.pieces)], faces)
