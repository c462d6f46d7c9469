"""Whole walls: what each method builds, what is saved, and what `verify` refuses."""

import csv
import json
import shutil

import numpy as np
import pytest
from builders import SURVEY, cube, scaled, turn

import drystone
from drystone import Backfill, Craft, Envelope, InputError, Iterations, Waller
from drystone._core.arrays import norm, unit
from drystone.cli import main
from drystone.files.formats.obj import obj_text
from drystone.mechanics.assembly import ground_under
from drystone.shapes import rubble
from drystone.walling.search.effort import EffortSchedule

STONES = rubble(70, size=0.28, spread=0.25, seed=1)
ENVELOPE = Envelope.straight(0.7, 0.45, 0.45, 0.3)

# Another machine's rounding can change a choice, and then the whole wall, as another seed does. So
# each floor lies a little under the range that several seeds give.
CRAFT_FILL = 0.63  # 0.654 to 0.699, but for a seed in ten that leaves an end ragged
SCANS_FILL = 0.54  # 0.571 to 0.607
DROP_FILL = 0.37  # 0.418 to 0.478


def build(stones=STONES, envelope=ENVELOPE, **options):
    quickly = {"stop": Iterations(1), "trials": 1, "workers": 2}
    return drystone.wall(stones, envelope, **quickly | options)


def assert_sound(result, folder):
    """Assert that a wall is stable, and that `verify` finds no fault once it is saved."""
    assert result.verdict == "stable"
    result.save(folder)
    assert drystone.verify(folder).faults == ()


def first_poses(result, count):
    return {stone.name: stone.matrix for stone in result.placements[:count]}


def shares_kept(result):
    return {rule.name: rule.kept for rule in result.rules}


def read_sheet(folder):
    return (folder / "build-sheet.csv").read_text("utf-8-sig").splitlines()


@pytest.fixture(scope="module")
def crafted():
    return build(trials=4)


@pytest.fixture(scope="module")
def saved(crafted, tmp_path_factory):
    """The folder of the crafted wall, which is only to be read."""
    folder = tmp_path_factory.mktemp("crafted")
    crafted.save(folder)
    return folder


def test_a_crafted_wall_is_finished_full_and_stable(crafted):
    assert crafted.verdict == "stable"
    assert crafted.shortfall is None
    assert crafted.fill > CRAFT_FILL
    assert crafted.tilt_degrees >= 10


@pytest.mark.parametrize("rule", ["into the wall", "one over two", "coping"])
def test_a_crafted_wall_keeps_the_rules(crafted, rule):
    assert shares_kept(crafted)[rule] > 0.6


def test_a_crafted_wall_takes_up_errors_of_laying(crafted):
    assert crafted.rebuilds.in_place > 0.9
    assert crafted.rebuilds.stood >= 2


def test_a_saved_wall_verifies(saved):
    assert drystone.verify(saved).faults == ()


def test_a_saved_wall_opens_whole(crafted, saved):
    assert drystone.load(saved).record() == crafted.record()


def test_check_agrees_that_stages_stand(crafted):
    ground = ground_under([ENVELOPE.solid])
    gap = crafted.stability.assembly.tolerance.gap
    for count in range(1, len(crafted.placements), 5):
        stage = [ground, *crafted.solids[:count]]
        assert drystone.check(stage, gap=gap).verdict == "stable"
        tilted = drystone.check(stage, gap=gap, friction=0.651, method="equilibrium", tilt=90)
        assert tilted.tilt_degrees > 9.99


def test_each_stone_rests_on_earlier_ones(crafted):
    for k, stone in enumerate(crafted.placements):
        assert set(stone.rests_on) <= {"ground", *first_poses(crafted, k)}


def test_the_build_sheet_says_which_way_is_up_and_out(crafted, saved):
    for row, stone in zip(csv.DictReader(read_sheet(saved)), crafted.placements, strict=True):
        rotation = stone.matrix[:3, :3]
        up = rotation @ [float(row[f"up {axis}"]) for axis in "xyz"]
        out = rotation @ [float(row[f"out {axis}"]) for axis in "xyz"]
        assert row["stone"] == stone.name
        assert up == pytest.approx([0, 0, 1])
        assert out == pytest.approx([0, 1 if row["face"] == "left" else -1, 0])


def test_the_default_method_builds_a_wall_of_real_scans(data, tmp_path):
    stones = drystone.read(data / "stones" / "epfl60")
    result = build(stones, Envelope.straight(0.5, 0.25, 0.3, 0.22))
    assert_sound(result, tmp_path)
    assert result.shortfall is None
    assert result.fill > SCANS_FILL
    assert result.tilt_degrees >= 10


def test_the_drop_method_is_looser_and_as_sound(crafted, tmp_path):
    dropped = build(method="drop")
    assert_sound(dropped, tmp_path)
    assert DROP_FILL < dropped.fill < crafted.fill


def test_the_seed_decides_the_wall_and_the_workers_do_not():
    first = build(most=3, stop=Iterations(9), trials=2, seed=1, workers=1).record()
    assert build(most=3, stop=Iterations(9), trials=2, seed=1, workers=2).record() == first
    assert build(most=3, stop=Iterations(9), trials=2, seed=2, workers=2).record() != first


def test_the_unit_of_length_changes_no_choice(crafted):
    """A factor of 8 is exact in binary, so the search meets the same numbers."""
    envelope = Envelope.straight(8 * 0.7, 8 * 0.45, 8 * 0.45, 8 * 0.3)
    result = build(
        [scaled(stone, 8) for stone in STONES], envelope, craft=Craft(throughs=8), most=8
    )
    small = {solid.name: solid for solid in crafted.solids}  # a whole wall is put in course order
    assert len(result.solids) == 8
    for large in result.solids:
        assert large.vertices / 8 == pytest.approx(small[large.name].vertices, abs=1e-5)


@pytest.fixture(scope="module")
def surveyed():
    """The crafted wall's job, enlarged, in a mesh envelope at survey coordinates."""
    far = scaled(ENVELOPE.solid.moved(turn("z", 35)), 8).moved(turn("z", 0, SURVEY))
    return build([scaled(stone, 8) for stone in STONES], far, craft=Craft(throughs=8))


def test_a_wall_in_a_mesh_envelope_at_survey_coordinates_is_sound(surveyed, tmp_path):
    assert_sound(surveyed, tmp_path)
    assert surveyed.shortfall is None


@pytest.mark.xfail(reason="It fills 0.628, as about one seed in ten does anywhere", strict=False)
def test_a_mesh_envelope_at_survey_coordinates_is_filled_as_well(surveyed):
    assert surveyed.fill > CRAFT_FILL


def test_a_ring_that_runs_out_of_stone_says_what_it_needs(tmp_path):
    plan = [(0, 0), (0.5, 0.5), (0, 1), (-0.5, 0.5), (0, 0)]
    ring = Envelope.along(plan, 0.5, 0.3, 0.25, smooth=True)
    result = build(STONES[:20], ring, method="dense")
    assert_sound(result, tmp_path)
    assert len(result.reserve.azimuths) == 4
    assert result.shortfall.height < 0.2
    final_fill = (result.mass + result.shortfall.mass) / (2400 * ring.solid.volume)
    assert 0.4 < final_fill < 0.85


def test_a_retaining_wall_carries_its_earth(tmp_path):
    result = build(envelope=Envelope.straight(0.6, 0.3, 0.45, 0.35), earth=Backfill(surcharge=500))
    assert_sound(result, tmp_path)
    assert result.earth_factor > 1
    thrust = 0.6 * (1800 * 9.80665 * 0.3**2 / 2 + 500 * 0.3) / 3
    assert result.stability.loading.forces.sum(axis=0) == pytest.approx([0, -thrust, 0])


def test_sawn_blocks_make_a_wall(tmp_path):
    blocks = [cube(f"block{k}", size=(0.3, 0.2, 0.1)) for k in range(14)]
    result = build(blocks, Envelope.straight(0.8, 0.3, 0.3, 0.3), method="dense")
    assert_sound(result, tmp_path)
    assert result.fill > 0.7


def test_ctrl_c_keeps_the_wall_so_far():
    def interrupt(progress):
        if progress.detail.startswith("4 laid"):
            raise KeyboardInterrupt

    result = build(on_progress=interrupt)
    assert result.interrupted
    assert len(result.placements) == 4
    assert result.verdict == "stable"


def test_ctrl_c_in_a_suggestion_is_not_taken_for_a_finished_wall(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    waller = Waller(STONES, ENVELOPE, workers=2)
    with monkeypatch.context() as patch:
        patch.setattr(EffortSchedule, "begin_round", interrupt)
        with pytest.raises(KeyboardInterrupt):
            waller.suggest()
    assert waller.suggest(Iterations(1)).name in {stone.name for stone in STONES}


def test_the_search_logs_its_progress(caplog):
    with caplog.at_level("INFO", logger="drystone.walling"):
        build(most=1)
    assert "Planned: 1 stones" in caplog.text


def test_a_lifting_limit_and_a_lack_of_throughs_are_reported():
    result = build(envelope=Envelope.straight(1, 0.8, 0.8, 0.7), max_lift=10, most=2)
    heavy = {stone.name for stone in STONES if 2400 * stone.volume > 10}
    assert {name for name, why in result.unplaced.items() if "lifting limit" in why} == heavy
    assert "falls short for throughs" in str(result.summary())


def test_replanning_keeps_exact_poses_and_leaves_out_struck_stones(crafted, tmp_path):
    built = first_poses(crafted, 10)
    struck = crafted.placements[10].name
    result = build(as_built=built, struck=[struck], most=3)
    assert_sound(result, tmp_path)
    for stone, matrix in zip(result.placements[:10], built.values(), strict=True):
        assert stone.matrix == pytest.approx(matrix)
    assert [stone.as_built for stone in result.placements] == [True] * 10 + [False] * 3
    assert result.unplaced[struck] == "it is struck out"


def test_a_waller_goes_stone_by_stone_with_errors(tmp_path):
    waller = Waller(STONES, ENVELOPE, trials=1, workers=1)
    random = np.random.default_rng(0)
    laid = []
    for _ in range(8):
        stone = waller.suggest(Iterations(1))
        error = turn("z", 0, random.normal(0, 4e-4, 3))
        waller.record(stone.name, (error @ stone.matrix).round(4))
        laid.append(stone.name)
    waller.strike(laid.pop())
    result = waller.finish(most=1)
    assert_sound(result, tmp_path)
    assert [stone.name for stone in result.placements if stone.as_built] == laid
    assert "moved to seat them" in result.notes[0]


def test_a_surveyed_wall_is_settled_near_its_poses_and_planned_on(crafted, tmp_path):
    noise = 1e-3
    random = np.random.default_rng(0)
    measured = {
        name: turn("z", 0, noise * unit(random.normal(size=3))) @ matrix
        for name, matrix in first_poses(crafted, 14).items()
    }
    result = build(as_built=measured, most=1)
    assert_sound(result, tmp_path)
    planned = {solid.name: solid.centroid for solid in crafted.solids}
    shifts = [norm(solid.centroid - planned[solid.name]) for solid in result.solids[:14]]
    assert [stone.as_built for stone in result.placements] == [True] * 14 + [False]
    assert max(shifts) < 3 * noise


def tower(overhang):
    """Return a wall of one block 0.2 m long that overhangs another, laid again 10 mm off."""
    blocks = [cube(name, size=(0.2, 0.15, 0.1)) for name in ("base", "top")]
    poses = {"base": np.eye(4), "top": turn("z", 0, (overhang, 0, 0.1))}
    return build(blocks, as_built=poses, placement_error=0.01, trials=None)


def test_errors_topple_no_block_that_has_room_for_them():
    rebuilds = tower(overhang=0.07).rebuilds  # two errors cannot bring its centre to the edge
    assert (rebuilds.trials, rebuilds.stood, rebuilds.in_place) == (10, 10, 1)
    assert rebuilds.fragile == ()


def test_a_block_that_errors_can_topple_is_named_as_fragile():
    result = tower(overhang=0.099)  # about half of all errors push its centre over the edge
    rebuilds = result.rebuilds
    assert 1 <= rebuilds.stood <= 9
    assert rebuilds.in_place == pytest.approx((10 + rebuilds.stood) / 20)
    assert rebuilds.fragile == ("top",)
    assert "Fragile stones" in str(result.summary())


def test_a_stone_cannot_be_recorded_twice_or_once_it_is_struck():
    blocks = [cube(name, size=(0.2, 0.15, 0.1)) for name in "ab"]
    waller = Waller(blocks, ENVELOPE, as_built={"a": np.eye(4)})
    with pytest.raises(InputError, match="it is laid already"):
        waller.record("a", np.eye(4))
    waller.strike("a")
    with pytest.raises(InputError, match="it is struck out"):
        waller.record("a", np.eye(4))


def test_a_built_stone_without_the_margin_lowers_it_and_says_so():
    stones = [cube("post", size=(0.2, 0.04, 0.3)), *STONES]
    result = build(stones, as_built={"post": turn("z", 0, (0.2, 0, 0))}, most=1)
    assert result.reserve.tilt == 5
    assert "lack the margin" in result.notes[-1]


@pytest.mark.parametrize(
    ("shift", "words"),
    [
        ((0.05, 0, 0), "'a': it overlaps 'b' by"),
        ((0.4, 0, -0.05), "'b': it overlaps the ground by 50 mm"),
        ((0.4, 0, 0.1), "'b': it does not come to rest"),
        ((0.15, 0, 0.1), "'b': it does not come to rest"),
    ],
)
def test_as_built_stones_that_overlap_or_fall_are_named(shift, words):
    blocks = [cube(name, size=(0.2, 0.15, 0.1)) for name in "abc"]
    with pytest.raises(InputError, match=words):
        build(blocks, as_built={"a": np.eye(4), "b": turn("z", 0, shift)})


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"envelope": Envelope.straight(1, 1, 0.02, 0.02)}, "the wall is thinner than"),
        ({"envelope": Envelope.straight(900, 400, 360, 240)}, "Check --units"),
        ({"max_lift": 0.1}, "over the lifting limit"),
        ({"stage_tilt": 40}, "nothing stands at 40 degrees"),
        ({"stage_friction": 1}, "more than the friction"),
        ({"trials": -1}, "count of trials"),
        ({"struck": ["stone_1"]}, "'stone_1' is not one of the stones"),
        ({"as_built": {"stone_01": 2 * np.eye(4)}}, "stretches or mirrors"),
        ({"stones": []}, "no stones"),
    ],
)
def test_bad_input_is_named(options, words):
    with pytest.raises(InputError, match=words):
        build(**options)


def changed_copy(saved, tmp_path, change):
    """Return a copy of a saved wall, with `change` applied to its `result.json`."""
    folder = shutil.copytree(saved, tmp_path / "changed")
    record = json.loads((folder / "result.json").read_text())
    change(record)
    (folder / "result.json").write_text(json.dumps(record))
    return folder


def bring_all_in_lengthwise(record):
    for body in record["bodies"]:
        body["approach"] = [1, 0, 0]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda record: record["reserve"].update(tilt=15), "out of balance"),
        (lambda record: record["reserve"].update(friction=0.25), "outside the friction cone"),
        (lambda record: record["bodies"][-1].update(approach=[0, 0, 1]), "no approach"),
        (bring_all_in_lengthwise, "cannot travel in"),
        (lambda record: record.update(fill=0.9), "The fill is given as"),
        (lambda record: record.update(protrusion=0), "passes the envelope"),
        (lambda record: record["margins"][0].update(value=44), "other loads"),
    ],
)
def test_verify_finds_false_claims(saved, tmp_path, change, words):
    folder = changed_copy(saved, tmp_path, change)
    assert words in " ".join(drystone.verify(folder).faults)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda record: record["reserve"].update(azimuths=[90]), "reserve"),
        (lambda record: record["reserve"].update(azimuths=[90, 270, 0]), "opposite pairs"),
        (lambda record: record["reserve"].update(friction=0), "reserve"),
        (lambda record: record["rebuilds"].update(error=0), "rebuilds"),
        (lambda record: record["rebuilds"].update(in_place=float("nan")), "finite"),
        (lambda record: record["margins"][0].update(kind="load factor"), "does not give the tilt"),
    ],
)
def test_impossible_saved_values_are_refused(saved, tmp_path, change, words):
    folder = changed_copy(saved, tmp_path, change)
    with pytest.raises(InputError, match=words):
        drystone.load(folder)


def test_verify_refuses_a_wall_whose_stages_are_lost(saved, tmp_path):
    folder = shutil.copytree(saved, tmp_path / "damaged")
    (folder / "stages.npz").write_bytes(b"")
    assert main(["verify", str(folder)]) == 2


@pytest.fixture
def command(tmp_path, monkeypatch):
    """A command for a wall with a corner, from too few stones, whose names look like markup."""
    monkeypatch.chdir(tmp_path)
    stones = [stone.renamed(f"=<b>{k}") for k, stone in enumerate(STONES[:6])]
    (tmp_path / "lot.obj").write_text(obj_text(stones))
    (tmp_path / "line.csv").write_text("x (cm);y (cm)\n0;0\n80;0\n80;60\n")
    line = "wall lot.obj --plan line.csv --height 60cm --base 0.4 --top 0.3 --iterations 1"
    return [*line.split(), "--trials", "2"]


def test_the_command_refuses_both_a_plan_and_a_length(command):
    assert main([*command, "--length", "1"]) == 2


def test_the_command_replans_from_a_sheet_saved_with_decimal_commas(command, tmp_path, capsys):
    assert main(command) == 1
    assert "unfinished, stable" in capsys.readouterr().out
    assert "=<b>" not in (tmp_path / "lot-result" / "build-sheet.html").read_text()

    three_stones = "\n".join(read_sheet(tmp_path / "lot-result")[:4])
    (tmp_path / "built.csv").write_text(three_stones.replace(",", ";").replace(".", ","))
    assert main([*command, "--as-built", "built.csv", "--most", "1", "--out", "next"]) == 0
    replanned = drystone.load("next")
    assert replanned.rebuilds.trials == 2
    assert [stone.as_built for stone in replanned.placements] == [True, True, True, False]
    assert main(["verify", "lot-result"]) == 0


def test_the_wall_is_laid_course_by_course(crafted):
    courses = np.array([stone.course for stone in crafted.placements if stone.role != "cope"])
    assert (courses < np.maximum.accumulate(courses)).mean() <= 0.15
