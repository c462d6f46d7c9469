"""A result that has one model to show."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from drystone.files.exhibit import Exhibit
from drystone.files.exports import Export, export, export_files
from drystone.files.folder import PICTURE, REPORT, Folder, files_of, write_result
from drystone.files.model import Location
from drystone.files.writing import Files
from drystone.jobs.result import Result
from drystone.report.page import Report, page, view_of
from drystone.report.scene import Scene


class Presented(Result):
    @abstractmethod
    def _exhibited(self) -> Exhibit: ...

    @abstractmethod
    def _reported(self) -> Report: ...

    @abstractmethod
    def _folder(self) -> tuple[Folder, Files]:
        """What the result folder holds beside the report and the exports."""

    def save(self, folder: Location, exports: Sequence[Export] | None = None) -> None:
        own, others = self._folder()
        write_result(Path(folder), own.record, files_of(own, self._shown(exports) | others))

    def html(self) -> str:
        return page(self._reported(), view_of(self._png, self._scene.packed()))

    def png(self) -> bytes:
        """Its picture."""
        return self._png

    def export(self, path: Location) -> None:
        """Write one file, by its suffix: .glb, .3dm, .json for COMPAS, .obj or .csv."""
        export(self._exhibit, Path(path))

    def _repr_png_(self) -> bytes:
        return self._png

    def _shown(self, exports: Sequence[Export] | None) -> dict[str, str | bytes]:
        """The files that every result folder has."""
        return export_files(self._exhibit, exports) | {REPORT: self.html(), PICTURE: self._png}

    @cached_property
    def _exhibit(self) -> Exhibit:
        return self._exhibited()

    @cached_property
    def _scene(self) -> Scene:
        return Scene(self._exhibit)

    @cached_property
    def _png(self) -> bytes:
        return self._scene.png()


def folder_content(result: Presented, exports: Sequence[Export] | None) -> Files:
    """By name, for a result that is saved inside another."""
    own, others = result._folder()
    return files_of(own, result._shown(exports) | others)
