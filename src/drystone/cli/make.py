from pathlib import Path

from cyclopts import App

from drystone.cli import options

app = App(name="make", help="Generate stones and structures.")


@app.command
def rubble(
    *,
    count: int = 30,
    size: str = "0.3",
    spread: float = 0.2,
    seed: options.Seed = 0,
    out: Path = Path("rubble"),
    quiet: options.Quiet = False,
) -> None:
    """Angular stones with hollows, one OBJ file each.

    Parameters
    ----------
    count
        How many.
    size
        A typical stone's greatest length.
    spread
        The standard deviation of the logarithm of size.
    out
        The folder.
    """
    from drystone import shapes
    from drystone.files.obj import obj_text
    from drystone.files.units import parse_length
    from drystone.files.writing import write_new_files

    stones = shapes.rubble(count, size=parse_length(size, "--size"), spread=spread, seed=seed)
    write_new_files(out, {f"{stone.name}.obj": obj_text([stone]) for stone in stones})
    if not quiet:
        print(f"Saved {count} stones of {sum(stone.volume for stone in stones):.4g} m3 in {out}")
