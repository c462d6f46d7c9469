"""What the search for a wall's next stone offers, and what it asks of that stone."""

import numpy as np

from drystone import Envelope, Solid, Waller
from drystone.shapes import rubble
from drystone.walling.search import planner
from drystone.walling.search.finalists import FinalistSearch
from drystone.walling.search.starts import StartSampler
from drystone.walling.search.tasks import Filling

STONES = rubble(20, size=0.28, spread=0.1, seed=1)
ENVELOPE = Envelope.straight(1.5, 0.45, 0.6, 0.5)


def test_a_stone_that_fits_best_everywhere_does_not_crowd_out_the_others():
    ashlar = Solid.box("ashlar", (0, 0, 0), (0.3, 0.25, 0.12))
    wall = Waller([ashlar, *STONES], ENVELOPE, method="dense")._built.wall
    task = Filling()
    search = FinalistSearch(wall, task, refused=np.empty((0, 3)), pool=None)
    sampler = StartSampler(wall.problem, np.random.default_rng(0))
    finalists = search.run(task.next_stretch(wall, wall.site.inside), sampler, effort=10_000)
    assert np.bincount(finalists.stones).max() <= finalists.size / 4


def test_a_suggested_stone_must_bear_the_courses_to_come(monkeypatch):
    asked = []
    monkeypatch.setattr(planner, "is_firm", lambda _, firmness: asked.append(firmness) or True)
    Waller(STONES, ENVELOPE).suggest()
    assert asked[0].overburden > 1
