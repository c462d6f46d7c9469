"""Where the benchmarks find real stones and block models."""

import os
from pathlib import Path


def data():
    folder = Path(os.environ.get("DRYSTONE_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
    if not folder.is_dir():
        print("Skipped: the real stones and block models are absent. Point DRYSTONE_DATA at them.")
        raise SystemExit(0)
    return folder
