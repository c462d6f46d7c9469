"""Writing that leaves what was there whole if it fails."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path

from drystone.errors import InputError


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Write every file under a temporary name, and only then rename them, in the order given."""
    drafts = {name: folder / f".{name}.{os.getpid()}.part" for name in files}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            drafts[name].write_bytes(content.encode() if isinstance(content, str) else content)
        for name, draft in drafts.items():
            draft.replace(folder / name)
    except OSError as error:
        remedy = "Choose another folder, free some space, or close the programs that have its files open"
        raise InputError(f"it cannot be written ({error.strerror})", remedy, file=folder) from None
    finally:
        for draft in drafts.values():
            with contextlib.suppress(OSError):
                draft.unlink()


def write_new_files(folder: Path, files: Mapping[str, str]) -> None:
    """As `write_files`, but a file that is there already must hold the same, since it may be someone's work."""
    for name, text in files.items():
        if (folder / name).is_file() and (folder / name).read_bytes() != text.encode():
            raise InputError("it exists, and differs", "Delete it, or choose another --out", file=folder / name)
    write_files(folder, files)
