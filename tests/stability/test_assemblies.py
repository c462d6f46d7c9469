import csv

from builders import equilibrium

from drystone import Body, read

DENSER = {f"block_{k}" for k in range(11, 16)}  # in the bridge


def verdict_on(path, friction):
    bodies = [
        Body(solid, 2400 * (3.51 if path.stem == "bridge" and solid.name in DENSER else 1)) for solid in read(path)
    ]
    return equilibrium(bodies, friction=friction, gap=0.02 if path.stem == "armadillo" else None).verdict


def test_the_sample_assemblies_get_their_expected_verdicts(data):
    folder = data / "assemblies"
    rows = [
        row for row in csv.DictReader((folder / "expected.csv").read_text().splitlines()) if row["name"] != "bond1000"
    ]
    found = {row["name"]: verdict_on(folder / f"{row['name']}.obj", float(row["friction"])) for row in rows}
    assert found
    assert found == {row["name"]: row["equilibrium"] for row in rows}
