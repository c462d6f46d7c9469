"""The kinds of `result.json`."""

from typing import TypeAlias

from drystone.files.cut_schema import CutRecord, SelectionRecord
from drystone.files.schema import CheckRecord, PackRecord, ShipmentRecord, WallRecord
from drystone.files.study_schema import StudyRecord

ResultRecord: TypeAlias = CheckRecord | PackRecord | WallRecord | CutRecord
SummaryRecord: TypeAlias = ShipmentRecord | SelectionRecord | StudyRecord
AnyRecord: TypeAlias = ResultRecord | SummaryRecord

RECORDS: dict[str, type[AnyRecord]] = {
    "check": CheckRecord,
    "pack": PackRecord,
    "wall": WallRecord,
    "cut": CutRecord,
    "shipment": ShipmentRecord,
    "selection": SelectionRecord,
    "study": StudyRecord,
}
