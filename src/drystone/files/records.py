"""The kinds of `result.json`."""

from typing import TypeAlias

from drystone.files.cut_schema import CutRecord, SelectionRecord
from drystone.files.schema import CheckRecord, PackRecord, ShipmentRecord, WallRecord

ResultRecord: TypeAlias = CheckRecord | PackRecord | WallRecord | CutRecord
SummaryRecord: TypeAlias = ShipmentRecord | SelectionRecord
AnyRecord: TypeAlias = ResultRecord | SummaryRecord

RECORDS: dict[str, type[AnyRecord]] = {
    "check": CheckRecord,
    "pack": PackRecord,
    "wall": WallRecord,
    "cut": CutRecord,
    "shipment": ShipmentRecord,
    "selection": SelectionRecord,
}
