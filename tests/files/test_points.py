import pytest

from drystone import InputError
from drystone.files.tables import read_points


@pytest.mark.parametrize(
    "text",
    [
        "x,z\n-2,0\n0,1.5\n2,0\n",
        "Survey\n\nZ (cm);X (cm)\n0;-200\n150,0;0 # crown\n0;200\n",
        "# x z\n\uff0d\uff12 0\n0 1.5\n2 0",
    ],
)
def test_points_read_alike_however_they_are_typed(tmp_path, text):
    (tmp_path / "points.csv").write_text(text, encoding="utf-8")
    assert read_points(tmp_path / "points.csv") == [(-2, 0), (0, 1.5), (2, 0)]


@pytest.mark.parametrize("cell", ["#N/A", "#DIV/0!", "#REF!", "NaN", ""])
def test_a_point_without_a_number_is_refused_and_not_dropped(tmp_path, cell):
    (tmp_path / "points.csv").write_text(f"x,z\n{cell},0\n-1,1\n0,1.5\n2,0\n")
    with pytest.raises(InputError, match="line 2"):
        read_points(tmp_path / "points.csv")
