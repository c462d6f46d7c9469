import json
import subprocess
import sys

import pytest
from builders import cube, slab

import drystone
from drystone.cli import main
from drystone.files.obj import obj_text


@pytest.fixture(autouse=True)
def models(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stands.obj").write_text(obj_text([slab(), cube("low"), cube("high", 0.45, 0, 1)]))
    (tmp_path / "falls.obj").write_text(obj_text([slab(), cube("low"), cube("high", 0, 0, 1.004)]))
    (tmp_path / "stone.obj").write_text(obj_text([cube("stone")]))
    (tmp_path / "crate.obj").write_text(obj_text([cube("crate", size=2)]))


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("check stands.obj", 0, "Stable."),
        ("check stone.obj", 0, "rests on a ground plane"),
        ("check falls.obj", 1, "high touches nothing: its gap to low is 4 mm"),
        ("check falls.obj --gap 5mm", 0, "gap 5 mm"),
        ("check falls.obj --support h*", 0, "2 supports"),
        ("check stands.obj --max-iterations 1", 3, "Undecided."),
        ("check stands.obj --pyramid 4 --outer", 0, "optimistic"),
        ("check stands.obj --outer", 2, "--pyramid"),
        ("check stands.obj --gap wide", 2, "'wide' is not a length"),
        ("check absent.obj", 2, "absent.obj: there is no such file"),
        ("check stands.obj --method guess", 2, "guess"),
        ("check stands.obj --out stone.obj", 2, "not a folder"),
        ("pack stone.obj --box 120cm 1.2 --method voxel", 0, "Placed 1 of 1 stone"),
        ("pack stone.obj --container crate.obj --no-settle --method skyline", 0, "not settled"),
        ("pack stone.obj crate.obj --box 1.5 1.5 --method voxel", 1, "crate is left over"),
        ("pack stone.obj --container stands.obj", 2, "holds 3 bodies"),
        ("pack stone.obj --box 2", 2, "WIDTH DEPTH"),
        ("pack stone.obj --box 2 0", 2, "box depth"),
        ("verify .", 2, "no result.json"),
    ],
)
def test_the_answer_and_the_exit_status(line, status, words, capsys):
    assert main(line.split()) == status
    assert words in "".join(capsys.readouterr())


def test_from_making_stones_to_verifying_their_pile(tmp_path, capsys):
    assert main(["make", "rubble", "--count", "4", "--size", "20cm", "--quiet"]) == 0
    assert main(["pack", "rubble", "--box", "0.3", "0.3", "--iterations", "1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == json.loads((tmp_path / "rubble-result/result.json").read_text())
    assert main(["verify", "rubble-result"]) == 0
    assert main(["make", "rubble", "--count", "4", "--seed", "1"]) == 2
    assert "stone_01.obj: it exists" in capsys.readouterr().err


@pytest.mark.parametrize(("line", "unloaded"), [("--help", "numpy"), ("check stands.obj", "numba")])
def test_heavy_imports_wait_until_they_are_needed(line, unloaded):
    code = f"import sys, drystone.cli; drystone.cli.main({line.split()}); sys.exit('{unloaded}' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=False).returncode == 0


def test_every_public_name_can_be_imported():
    assert all(callable(getattr(drystone, name)) for name in drystone.__all__)
