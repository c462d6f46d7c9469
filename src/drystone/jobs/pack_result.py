"""What `pack` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from drystone.arrays import Array
from drystone.files.folder import REPORT, Folder, write_folder
from drystone.files.model import Location
from drystone.files.schema import FORMAT, PackRecord
from drystone.geometry.solid import Solid
from drystone.jobs.records import bodies_from, body_fields, stability_fields, stability_from
from drystone.packing.container import Box, true_density, used_height, walls_of
from drystone.report.page import page
from drystone.report.summary import Summary, Table, count, metres
from drystone.report.verdicts import stability_facts
from drystone.stability.assembly import FRICTION, Body
from drystone.stability.clearance import clearances
from drystone.stability.verdict import Stability, Verdict


@dataclass(frozen=True, eq=False)
class Placement:
    """A stone in its place."""

    body: Body
    matrix: Array = field(repr=False)  # the rigid motion from the stone as it was given
    witness: Array | None = field(repr=False)  # (3, 3) its largest triangle as it was given, which shows a later move

    @classmethod
    def of(cls, stone: Solid, matrix: Array, density: float) -> "Placement":
        corners = stone.vertices[stone.triangles]
        largest = np.linalg.norm(
            np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1
        ).argmax()
        return cls(Body(stone.moved(matrix), density), matrix, corners[largest])

    @property
    def name(self) -> str:
        return self.body.name


@dataclass(frozen=True, eq=False)
class PackResult:
    """The placed stones from the lowest up, those left over with the reason, and the pile's verdict."""

    placements: tuple[Placement, ...] = field(repr=False)
    unplaced: Mapping[str, str]
    box: Box | None  # None for a mesh container
    boundary: Solid  # the container's inside
    stability: Stability | None  # None where the stones were not settled
    friction: float
    method: str
    notes: tuple[str, ...] = ()

    @property
    def solids(self) -> list[Solid]:
        return [placement.body.solid for placement in self.placements]

    @property
    def verdict(self) -> Verdict | None:
        return self.stability.verdict if self.stability else None

    @cached_property
    def density(self) -> float:
        """The stones' own volume over the container's, up to the highest point of any stone."""
        return true_density(self.boundary, self.solids)

    @property
    def used_height(self) -> float:
        return used_height(self.boundary, self.solids)

    @cached_property
    def clearances(self) -> Mapping[str, float | None]:
        """In plan, how far each stone's centre of mass lies inside its support; negative outside."""
        return clearances(self.stability) if self.stability else {}

    def summary(self) -> Summary:
        placed, mass = len(self.placements), sum(placement.body.mass for placement in self.placements)
        stones = f"{placed:,} of {count(placed + len(self.unplaced), 'stone')}"
        facts = [
            ("Container", str(self.box or f"mesh of {self.boundary.volume:.4g} m3")),
            ("Stone", f"{sum(solid.volume for solid in self.solids):.4g} m3, {mass:,.1f} kg; by {self.method}"),
            ("Used height", metres(self.used_height)),
        ]
        if self.stability:
            facts += [("Verdict", self.stability.reason), *stability_facts(self.stability)]
        if seated := {name: value for name, value in self.clearances.items() if value is not None}:
            least, leaning = min(seated, key=seated.__getitem__), sum(value < 0 for value in seated.values())
            facts.append(("Clearance", f"least {metres(seated[least])} ({least}); negative for {leaning}"))
        left = [f"{name} is left over: {reason}." for name, reason in self.unplaced.items()]
        left[10:] = [f"{len(left) - 10} more are left over."] * (len(left) > 10)
        headline = f"Placed {stones} at a density of {self.density:.3f}; {self.verdict or 'not settled'}."
        return Summary(headline, facts, [*self.notes, *left])

    def record(self) -> PackRecord:
        """The content of `result.json`."""
        bodies = [
            body_fields(p.body, p.matrix)
            | {"approach": (0, 0, -1), "clearance": self.clearances.get(p.name)}
            | {"witness": None if p.witness is None else p.witness.tolist()}
            for p in self.placements
        ]
        fields = {
            "format": FORMAT,
            "job": "pack",
            "method": self.method,
            "box": self.box and (self.box.width, self.box.depth, self.box.height),
            "packing_density": self.density,
            "used_height": self.used_height,
            "loadable": False,
            "notes": self.notes,
            "unplaced": list(self.unplaced),
            "unplaced_reasons": self.unplaced,
            "bodies": bodies,
            "stability": self.stability and stability_fields(self.stability, self.friction),
        }
        return PackRecord.model_validate(fields)

    def save(self, folder: Location) -> None:
        """Write the result folder. An earlier result there is replaced."""
        rows = [(p.name, p.body.mass, *p.body.solid.centroid, self.clearances.get(p.name)) for p in self.placements]
        tables = [
            Table("Stones", ["stone", "mass (kg)", "x (m)", "y (m)", "z (m)", "clearance (m)"], rows),
            Table("Left over", ["stone", "why"], list(self.unplaced.items())),
        ]
        content = Folder(self.record(), self.solids, self.boundary)
        write_folder(Path(folder), content, {REPORT: page(self.summary(), tables)})


def pack_result_from(record: PackRecord, folder: Folder) -> PackResult:
    assert folder.boundary is not None
    bodies, saved = bodies_from(record.bodies, folder.solids), record.stability
    placements = [
        Placement(body, np.array(own.matrix), np.array(own.witness) if own.witness else None)
        for body, own in zip(bodies, record.bodies, strict=True)
    ]
    return PackResult(
        tuple(placements),
        {name: record.unplaced_reasons.get(name, "") for name in record.unplaced},
        Box(*record.box) if record.box else None,
        folder.boundary,
        stability_from(saved, [*bodies, walls_of(folder.boundary)]) if saved else None,
        saved.friction if saved else FRICTION,
        record.method,
        tuple(record.notes),
    )
