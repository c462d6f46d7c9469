"""What `result.json` holds. SI units, z up. docs/results.md describes each field."""

from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

FORMAT = 1

Vector: TypeAlias = tuple[float, float, float]
Row: TypeAlias = tuple[float, float, float, float]
Positive: TypeAlias = Annotated[float, Field(gt=0)]
NotNegative: TypeAlias = Annotated[float, Field(ge=0)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class BodyRecord(Record):
    name: str
    fixed: bool
    density: Positive
    volume: Positive
    matrix: tuple[Row, Row, Row, Row]
    approach: Vector | None = None
    witness: tuple[Vector, Vector, Vector] | None = None
    clearance: float | None = None


class ContactRecord(Record):
    a: str
    b: str
    point: Vector
    normal: Vector
    force: Vector | None = None
    friction: NotNegative | None = None
    tension: NotNegative | None = None
    area: NotNegative = 0.0
    patch: int | None = None
    ring: int = 0
    joint: int | None = None


class LoadRecord(Record):
    body: str
    point: Vector
    force: Vector


class MotionRecord(Record):
    body: str
    velocity: Vector
    spin: Vector


class StabilityRecord(Record):
    verdict: Literal["stable", "unstable", "needs-prestress", "undecided"]
    reason: str = ""
    method: str = "equilibrium"
    cone: str = "exact"
    friction: NotNegative
    gap: Positive
    acceleration: Vector | None = None
    loads: list[LoadRecord] = []
    contacts: list[ContactRecord]
    mechanism: list[MotionRecord] | None = None


class OverlapRecord(Record):
    first: str
    second: str
    depth: float
    volume: float


class LooseRecord(Record):
    name: str
    nearest: str
    gap: float


class CheckRecord(Record):
    format: Literal[1]
    job: Literal["check"]
    notes: list[str] = []
    overlaps: list[OverlapRecord] = []
    loose: list[LooseRecord] = []
    bodies: Annotated[list[BodyRecord], Field(min_length=1)]
    stability: StabilityRecord


class PackRecord(Record):
    format: Literal[1]
    job: Literal["pack"]
    method: str
    box: tuple[Positive, Positive, Positive | None] | None = None
    packing_density: float
    used_height: float
    loadable: bool = False
    notes: list[str] = []
    unplaced: list[str] = []
    unplaced_reasons: dict[str, str] = {}
    bodies: Annotated[list[BodyRecord], Field(min_length=1)]
    stability: StabilityRecord | None


ResultRecord: TypeAlias = CheckRecord | PackRecord
RECORDS: dict[str, type[ResultRecord]] = {"check": CheckRecord, "pack": PackRecord}
