"""Saved results, opened again."""

from pathlib import Path
from typing import TypeAlias

from drystone.errors import InputError
from drystone.files.folder import container_folder, read_folder, read_record
from drystone.files.model import Location
from drystone.files.schema import ResultRecord, ShipmentRecord
from drystone.jobs.check_result import CheckResult, check_result_from
from drystone.jobs.pack_result import PackResult, pack_result_from
from drystone.jobs.shipment import Shipment
from drystone.jobs.wall_result import WallResult, wall_result_from

Result: TypeAlias = CheckResult | PackResult | WallResult | Shipment


def load(folder: Location) -> Result:
    """The result that a folder holds, as it was saved. `verify` says whether to believe it."""
    return result_from(Path(folder), read_record(Path(folder)))


def result_from(path: Path, record: ResultRecord | ShipmentRecord) -> Result:
    if record.job == "check":
        return check_result_from(record, read_folder(path, record))
    if record.job == "pack":
        return pack_result_from(record, read_folder(path, record))
    if record.job == "wall":
        return wall_result_from(record, read_folder(path, record), path)
    containers = []
    for own in (container_folder(path, k + 1) for k in range(record.containers)):
        if not isinstance(found := load(own), PackResult):
            raise InputError("it holds no packing", "Restore the folder from a copy, or run the job again", file=own)
        containers.append(found)
    unplaced = {name: record.unplaced_reasons.get(name, "") for name in record.unplaced}
    return Shipment(tuple(containers), unplaced, tuple(record.notes))
