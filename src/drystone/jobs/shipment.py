"""What `pack_fewest` returns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from drystone.files.folder import LOADING, REPORT, write_summary
from drystone.files.model import Location
from drystone.files.schema import FORMAT, ShipmentRecord
from drystone.files.tables import csv_text
from drystone.jobs.pack_result import PackResult, left_over
from drystone.packing.container import capacity
from drystone.report.page import page
from drystone.report.summary import Summary, Table, count
from drystone.stability.verdict import Verdict


@dataclass(frozen=True, eq=False)
class Shipment:
    """A result for each container, and the stones that can travel in none."""

    containers: tuple[PackResult, ...] = field(repr=False)
    unplaced: Mapping[str, str]
    notes: tuple[str, ...] = ()

    @property
    def verdict(self) -> Verdict | None:
        """The first that is not `stable`, if there is one."""
        return next((own.verdict for own in self.containers if own.verdict is not Verdict.STABLE), Verdict.STABLE)

    @property
    def loadable(self) -> bool:
        return all(own.loadable for own in self.containers)

    @property
    def lower_bound(self) -> int:
        """No fewer containers have the volume, or the mass limit, for these stones."""
        first = self.containers[0]
        volume = sum(solid.volume for own in self.containers for solid in own.solids) / capacity(
            first.box or first.boundary
        )
        mass = sum(own.mass for own in self.containers) / (first.max_mass or math.inf)
        return max(1, math.ceil(max(volume, mass) - 1e-9))

    def summary(self) -> Summary:
        stones = count(sum(len(own.placements) for own in self.containers), "stone")
        headline = f"Placed {stones} in {count(len(self.containers), 'container')}; {self.verdict or 'not settled'}."
        facts = [("Lower bound", f"{self.lower_bound}, by volume and mass alone")]
        for k, own in enumerate(self.containers, 1):
            load = f"{count(len(own.placements), 'stone')}, {own.mass:,.1f} kg; density {own.density:.3f}"
            facts.append((f"Container {k}", f"{load}; {own.verdict or 'not settled'}" + "; loadable" * own.loadable))
        own_notes = [f"Container {k}: {note}" for k, own in enumerate(self.containers, 1) for note in own.notes]
        return Summary(headline, facts, [*self.notes, *own_notes, *left_over(self.unplaced)])

    def record(self) -> ShipmentRecord:
        """The content of `result.json`."""
        fields = {"format": FORMAT, "job": "shipment", "containers": len(self.containers), "notes": self.notes}
        return ShipmentRecord.model_validate(
            fields | {"unplaced": list(self.unplaced), "unplaced_reasons": self.unplaced}
        )

    def save(self, folder: Location) -> None:
        """Write a result folder for each container, and a summary beside them."""
        lists = [own.loading_list() for own in self.containers]
        rows = [(k, *row) for k, own in enumerate(lists, 1) for row in own.rows]
        table = Table("Loading list", ["container", *lists[0].columns], rows)
        files = {LOADING: csv_text(*table[1:]), REPORT: page(self.summary(), [table])}
        for own, path in zip(self.containers, write_summary(Path(folder), self.record(), files), strict=True):
            own.save(path)
