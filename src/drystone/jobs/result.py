"""What every job's result can say, show and write."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from drystone.files.exports import Export
from drystone.files.model import Location
from drystone.files.records import AnyRecord
from drystone.report.page import framed
from drystone.report.summary import Summary
from drystone.stability.verdict import Verdict


class Result(ABC):
    @property
    def verdict(self) -> Verdict | None:
        """None where nothing was asked to stand."""
        return None

    @abstractmethod
    def summary(self) -> Summary:
        """The answer in a line, the figures behind it, and the notes. It prints as the command shows it."""

    @abstractmethod
    def record(self) -> AnyRecord:
        """The content of `result.json`."""

    @abstractmethod
    def html(self) -> str:
        """The report: one page that opens offline."""

    @abstractmethod
    def save(self, folder: Location, exports: Sequence[Export] | None = None) -> None:
        """Write the result folder. An earlier result there is replaced. By default it has every export."""

    def _repr_html_(self) -> str:
        return framed(self.html())
