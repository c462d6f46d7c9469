"""Calls in other processes, on this machine or on a Dask cluster, that outlast the loss of a worker."""

import multiprocessing
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import ExitStack
from typing import TypeVar

from drystone.errors import InputError

_Given = TypeVar("_Given")
_Found = TypeVar("_Found")

TRIES = 2  # by itself, after which a call is taken to be what kills its worker


def locally(
    call: Callable[[_Given], _Found], given: Sequence[_Given], workers: int
) -> Iterator[tuple[int, _Found | None]]:
    """Each call's place and its answer, as they finish; None for one that keeps killing its worker."""
    waiting = deque(range(len(given)))
    while waiting:
        suspects = list[int]()
        yield from _until_broken(call, given, waiting, min(workers, len(waiting)), suspects)
        for k in suspects:
            alone = (found for _ in range(TRIES) for found in list(_until_broken(call, given, deque([k]), 1, [])))
            yield next(alone, (k, None))


def _until_broken(
    call: Callable[[_Given], _Found], given: Sequence[_Given], waiting: deque[int], workers: int, suspects: list[int]
) -> Iterator[tuple[int, _Found]]:
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))
    running = dict[Future[_Found], int]()
    with ExitStack() as stack:
        stack.callback(pool.shutdown, wait=False, cancel_futures=True)
        if pool.submit(int).exception():
            raise InputError(
                "no worker process starts",
                "In a script, put the study under `if __name__ == '__main__':`",
                item="workers",
            )
        try:
            while waiting or running:
                while waiting and len(running) < workers:
                    running[pool.submit(call, given[waiting[0]])] = waiting[0]
                    waiting.popleft()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    found = future.result()
                    yield running.pop(future), found
        except BrokenExecutor:
            suspects += running.values()


def on_cluster(
    call: Callable[[_Given], _Found], given: Sequence[_Given], address: str
) -> Iterator[tuple[int, _Found | None]]:
    """As `locally`. Dask itself moves a lost worker's calls to the others."""
    try:
        import distributed
    except ImportError:
        raise InputError("a cluster needs Dask", "Install drystone's `cluster` extra", item="scheduler") from None
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{address} does not answer ({error})", "Check the address", item="scheduler") from None
    with client:
        shared = client.submit(_same, call, pure=False)  # sent once, and made again if its worker is lost
        futures = {client.submit(_called, shared, own, pure=False): k for k, own in enumerate(given)}
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                yield futures[future], future.result()
            except distributed.KilledWorker:
                yield futures[future], None


def _same(value: _Given) -> _Given:
    return value


def _called(call: Callable[[_Given], _Found], given: _Given) -> _Found:
    return call(given)
