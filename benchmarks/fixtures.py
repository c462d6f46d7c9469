"""Where the benchmarks find real stones and block models, and how they time a job."""

import os
import sys
import tempfile
import time
from pathlib import Path


def data():
    folder = Path(os.environ.get("DRYSTONE_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
    if not folder.is_dir():
        print("Skipped: the real stones and block models are absent. Point DRYSTONE_DATA at them.")
        raise SystemExit(0)
    return folder


def timed_and_saved(name, job):
    """The seconds that a job and its saving take, and its result. Folders are kept in DRYSTONE_KEEP, if that is set."""
    with tempfile.TemporaryDirectory() as spare:
        start, result = time.perf_counter(), job()
        result.save(Path(os.environ.get("DRYSTONE_KEEP", spare)) / name)
        return time.perf_counter() - start, result


def peak_memory():
    if sys.platform != "linux":
        return "not measured"
    import resource

    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB"
