"""The best few next stones for one version of a wall."""

from collections.abc import Callable
from concurrent.futures import Executor

import numpy as np

from drystone.arrays import Ints, norm
from drystone.walling.inventory import FEW, MANY
from drystone.walling.starts import Starts
from drystone.walling.tasks import Costs, Filling, T
from drystone.walling.trials import Pace, Trials, slide
from drystone.walling.work import Work

ROUGH = Pace(FEW, np.array([0.12]*T['n']+[0.12, 0.12, 0.1, 0.07, 0.05, 0.03, 0.02]), 400.0, T['gy'], 0.01)
NEAR = Pace(2 * FEW, np.array([0.08]*T['n']+[0.07, 0.05, 0.03, 0.02, 0.01]), 1000.0, T['gy'], 0.005)
FINE = Pace(MANY, np.array([0.04]*T['n']+[0.03, 0.03, 0.02, 0.015, 0.01, 0.005, 0.003]), 5000.0, T['gy'], T['touch'])
LOOSEST = 0.12
FINALISTS = T['fin']


def finalists(
    work: Work, task: Filling, cells: Ints, starts: Starts, effort: int, pool: Executor | None
) -> tuple[Trials, Costs]:
    """From the cheapest on. About half of the effort goes on fresh starts, and the rest on variations of the best."""
    scenery, stock = work.scenery, task.stock(work)

    def slid(trials: Trials, pace: Pace) -> Trials:
        parts = [trials.only(own) for own in np.array_split(np.arange(len(trials.stones)), 8 if pool else 1)]
        each: Callable[..., object] = pool.map if pool else map
        list(each(lambda part: slide(scenery, pace, part, LOOSEST), parts))  # type: ignore[call-overload]
        return Trials.joined([part.only(np.isfinite(part.loose)) for part in parts])

    def best(trials: Trials, count: int) -> Trials:
        costs = task.costs(work, trials).whole
        ranked = trials.only(costs.argsort(kind="stable")[: min(6 * count, np.isfinite(costs).sum())])
        same = (ranked.stones[:, None] == ranked.stones) & (norm(ranked.centres[:, None] - ranked.centres) < 0.1)
        return ranked.only(np.flatnonzero(np.tril(same, -1).sum(axis=1) < 2)[:count])

    kept = 12 + int(effort**0.5 / 3)
    found = best(slid(task.starts(work, cells, effort // 2, starts), ROUGH), 3 * kept)
    found = best(slid(Trials.of(*found[:4]), NEAR), 2 * kept)
    for _ in range(3 if len(found.stones) else 0):
        found = best(Trials.joined([found, slid(starts.varied(found, effort // 9, stock), NEAR)]), kept)
    if len(found.stones):
        jiggled = starts.varied(found, effort // 40, stock, 0.4)
        found = best(slid(Trials.joined([Trials.of(*found[:4]), jiggled]), FINE), FINALISTS)
    return found, task.costs(work, found)
