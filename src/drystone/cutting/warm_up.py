"""The kernels are compiled or loaded before the clock starts, so that a first plan is as good as a later one."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

from drystone.cutting.bench import Bench
from drystone.cutting.catalogue import Product
from drystone.cutting.fractures import Plane
from drystone.cutting.free import rearrange
from drystone.cutting.guillotine import Guillotine
from drystone.cutting.market import Market
from drystone.cutting.pace import Pace
from drystone.cutting.pieces import NOTHING
from drystone.cutting.saw import Saw
from drystone.cutting.worth import Best
from drystone.geometry.solid import Solid
from drystone.search import Iterations, Search


@cache
def warm_up() -> None:
    stock = Solid.box("stock", (0, 0, 0), (3, 2, 2))
    bench = Bench.of(stock, [Plane("bed", 10, 0, (0, 1, 0.5)).surface(stock.bounds)], Saw(), np.eye(3))
    best = Best(bench, Market([Product("cube", 1, 1, 1, 1)], Saw(), 1.0, stock.volume), NOTHING)
    with ThreadPoolExecutor(1) as pool:
        pace = Pace.of(Search(Iterations(1)), pool)
        Guillotine(best, np.inf).in_each_order(pace, 0.0)
        rearrange(best, np.inf, pace)
