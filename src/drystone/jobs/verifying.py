"""Is a saved result true? It is rechecked from its geometry and evidence, with no search and no solver."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from drystone.errors import InputError, count, listing
from drystone.files.folder import inner_folders, read_folder, read_record
from drystone.files.model import Location
from drystone.files.schema import CheckRecord, PackRecord, WallRecord
from drystone.jobs.check_result import CheckResult
from drystone.jobs.cut_faults import cut_faults, misstated_figures, oversold
from drystone.jobs.cut_result import CutResult
from drystone.jobs.faults import approach_faults, pack_faults, verdict_faults
from drystone.jobs.loading import result_from
from drystone.jobs.margin_faults import margin_faults
from drystone.jobs.pack_result import PackResult
from drystone.jobs.result import Result
from drystone.jobs.selection import Selection
from drystone.jobs.shipment import Shipment
from drystone.jobs.wall_faults import wall_approach_faults, wall_faults
from drystone.jobs.wall_result import WallResult
from drystone.report.summary import Summary
from drystone.stability.verdict import Verdict


@dataclass(frozen=True)
class Verification:
    """True where no fault was found. That the evidence holds does not mean that the answer was yes."""

    result: Result
    faults: tuple[str, ...]

    def __bool__(self) -> bool:
        return not self.faults

    def summary(self) -> Summary:
        claim = [("Claim", self.result.summary().headline)]
        if self.faults:
            faults = [("Fault", fault) for fault in self.faults]
            return Summary(f"The evidence fails, with {count(len(faults), 'fault')}.", claim + faults, [])
        unproven = self.result.verdict in (Verdict.UNDECIDED, Verdict.NEEDS_PRESTRESS)
        notes = ["This verdict proves nothing either way."] * unproven
        margins = self.result.margins if isinstance(self.result, CheckResult) else ()
        if bare := [margin.name for margin in margins if not margin.state]:
            notes.append(f"These carry no forces, and were not rechecked: {', '.join(bare)}.")
        notes += ["The upper bound was not rechecked."] * isinstance(self.result, CutResult)
        return Summary("The evidence holds.", claim, notes)


def verify(folder: Location) -> Verification:
    """Recheck a result folder."""
    path = Path(folder)
    record = read_record(path)
    result = result_from(path, record)
    if record.job == "study":
        raise InputError(
            "a study keeps figures, and no evidence", "Save one run of it with --run, and verify that", file=path
        )
    if isinstance(result, Shipment | Selection):
        inner = [
            f"{own.name.replace('-', ' ').title()}: {fault}"
            for own in inner_folders(path, record)
            for fault in verify(own).faults
        ]
        return Verification(result, (*inner, *_shared_faults(result)))
    if isinstance(result, CutResult):
        assert record.job == "cut"
        faults = list(cut_faults(result)) or list(misstated_figures(record, result, read_folder(path, record).solids))
        return Verification(result, tuple(faults))
    assert isinstance(record, CheckRecord | PackRecord | WallRecord)
    assert isinstance(result, CheckResult | PackResult | WallResult)
    if isinstance(result, PackResult):
        faults = [*pack_faults(result), *approach_faults(result)]
    elif isinstance(result, WallResult):
        faults = [*wall_faults(result), *wall_approach_faults(result)]
    else:
        faults = [*verdict_faults(result.stability, result.friction), *margin_faults(result)]
    return Verification(result, (*_misstated(record, result), *faults))


def _shared_faults(result: Shipment | Selection) -> Iterator[str]:
    if isinstance(result, Selection):
        yield from oversold(result.catalogue, result.counts)
        uses = Counter([*result.passed_over, *(own.stock.name for own in result.plans)])
    else:
        uses = Counter([*result.unplaced, *(p.name for own in result.containers for p in own.placements)])
    if twice := [name for name, times in uses.items() if times > 1]:
        yield f"Listed more than once: {listing(twice)}."


def _misstated(
    record: CheckRecord | PackRecord | WallRecord, result: CheckResult | PackResult | WallResult
) -> Iterator[str]:
    """The figures in `result.json` that the meshes do not give."""
    figures = [
        (f"The volume of {b.name}", b.volume, s.volume) for b, s in zip(record.bodies, result.solids, strict=True)
    ]
    if record.job == "pack" and isinstance(result, PackResult):
        figures.append(("The density", record.packing_density, result.packing_density))
        figures.append(("The used height", record.used_height, result.used_height))
        if (
            record.centre_of_mass
            and math.dist(record.centre_of_mass, result.centre_of_mass) > 1e-6 * result.used_height
        ):
            yield "The centre of mass is not where it is given."
    if record.job == "wall" and isinstance(result, WallResult):
        figures.append(("The fill", record.fill, result.fill))
    if record.stability and not isinstance(result, PackResult) and record.stability.tilt_degrees is not None:
        figures.append(("The tilt", record.stability.tilt_degrees, result.tilt_degrees or 0.0))
    for what, stated, measured in figures:
        if not math.isclose(stated, measured, rel_tol=1e-6):
            yield f"{what} is given as {stated:.6g}, but measures {measured:.6g}."
