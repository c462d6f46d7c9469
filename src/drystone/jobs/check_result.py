"""What `check` returns."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from drystone.arrays import Array
from drystone.files.folder import REPORT, Folder, write_folder
from drystone.files.model import Location
from drystone.files.schema import FORMAT, CheckRecord
from drystone.geometry.solid import Overlap
from drystone.jobs.records import bodies_from, body_fields, stability_fields, stability_from
from drystone.jobs.supports import grounded
from drystone.report.page import page
from drystone.report.summary import Summary, count
from drystone.report.verdicts import joint_table, stability_facts, tension_table
from drystone.stability.assembly import Body
from drystone.stability.joints import Joint, joints_of
from drystone.stability.survey import Loose
from drystone.stability.verdict import Stability, Verdict


@dataclass(frozen=True, eq=False)
class CheckResult:
    """The verdict on a model, with its evidence in `stability`."""

    bodies: tuple[Body, ...] = field(repr=False)  # as given; the ground is in `stability.assembly` only
    stability: Stability
    friction: float
    overlaps: tuple[Overlap, ...] = ()
    loose: tuple[Loose, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def verdict(self) -> Verdict:
        return self.stability.verdict

    @property
    def forces(self) -> Array | None:
        return self.stability.forces

    @property
    def mechanism(self) -> Array | None:
        return self.stability.mechanism

    @property
    def residual(self) -> float | None:
        return self.stability.residual

    @property
    def moving(self) -> tuple[str, ...]:
        return self.stability.moving

    @cached_property
    def joints(self) -> tuple[Joint, ...]:
        return tuple(joints_of(self.stability))

    def summary(self) -> Summary:
        free = [body for body in self.bodies if not body.fixed]
        model = f"{count(len(free), 'free body', 'free bodies')} of {sum(body.mass for body in free):,.1f} kg"
        facts = [("Model", f"{model}; {count(len(self.bodies) - len(free), 'support')}")]
        headline = f"{self.verdict.capitalize()}. {self.stability.reason}"
        return Summary(headline, facts + stability_facts(self.stability), self.notes)

    def record(self) -> CheckRecord:
        """The content of `result.json`."""
        fields = {
            "format": FORMAT,
            "job": "check",
            "notes": self.notes,
            "overlaps": [overlap._asdict() for overlap in self.overlaps],
            "loose": [loose._asdict() for loose in self.loose],
            "bodies": [body_fields(body, np.eye(4)) for body in self.bodies],
            "stability": stability_fields(self.stability, self.friction),
        }
        return CheckRecord.model_validate(fields)

    def save(self, folder: Location) -> None:
        """Write the result folder. An earlier result there is replaced."""
        report = page(self.summary(), [joint_table(self.joints), tension_table(self.stability)])
        write_folder(Path(folder), Folder(self.record(), [body.solid for body in self.bodies]), {REPORT: report})


def check_result_from(record: CheckRecord, folder: Folder) -> CheckResult:
    bodies = bodies_from(record.bodies, folder.solids)
    return CheckResult(
        tuple(bodies),
        stability_from(record.stability, grounded(bodies)),
        record.stability.friction,
        tuple(Overlap(**dict(overlap)) for overlap in record.overlaps),
        tuple(Loose(**dict(loose)) for loose in record.loose),
        tuple(record.notes),
    )
