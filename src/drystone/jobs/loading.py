"""Saved results, opened again."""

from pathlib import Path

from drystone.files.folder import Folder, read_folder
from drystone.files.model import Location
from drystone.jobs.check_result import CheckResult, check_result_from
from drystone.jobs.pack_result import PackResult, pack_result_from


def load(folder: Location) -> CheckResult | PackResult:
    """The result that a folder holds, as it was saved. `verify` says whether to believe it."""
    return result_from(read_folder(Path(folder)))


def result_from(folder: Folder) -> CheckResult | PackResult:
    if folder.record.job == "check":
        return check_result_from(folder.record, folder)
    return pack_result_from(folder.record, folder)
