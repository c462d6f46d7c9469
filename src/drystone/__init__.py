"""Stone held by weight and friction alone: does it stand, how tightly does it pack, how does it make a wall, and
how is it best sawn?

Names are imported on first use, so that importing the package costs nothing.
"""

from typing import TYPE_CHECKING

from drystone.lazy import offer
from drystone.version import __version__ as __version__

if TYPE_CHECKING:
    from drystone.cutting.catalogue import Product as Product
    from drystone.cutting.fractures import Plane as Plane
    from drystone.cutting.pieces import separability as separability
    from drystone.errors import DrystoneError as DrystoneError
    from drystone.errors import InputError as InputError
    from drystone.files.catalogue_table import read_catalogue as read_catalogue
    from drystone.files.fracture_files import read_fractures as read_fractures
    from drystone.files.job import Job as Job
    from drystone.files.job_file import read_job as read_job
    from drystone.files.model import Model as Model
    from drystone.files.model import read as read
    from drystone.files.poses import read_as_built as read_as_built
    from drystone.files.stock_table import read_stock as read_stock
    from drystone.geometry.proximity import distance as distance
    from drystone.geometry.proximity import overlaps as overlaps
    from drystone.geometry.repair import mend as mend
    from drystone.geometry.solid import Solid as Solid
    from drystone.geometry.surface import Surface as Surface
    from drystone.jobs.check_result import CheckResult as CheckResult
    from drystone.jobs.checking import check as check
    from drystone.jobs.cut_result import CutResult as CutResult
    from drystone.jobs.cut_result import Piece as Piece
    from drystone.jobs.cutting import cut as cut
    from drystone.jobs.inspecting import Inspection as Inspection
    from drystone.jobs.inspecting import inspect as inspect
    from drystone.jobs.loading import load as load
    from drystone.jobs.pack_result import PackResult as PackResult
    from drystone.jobs.pack_result import Placement as Placement
    from drystone.jobs.packing import pack as pack
    from drystone.jobs.result import Result as Result
    from drystone.jobs.selecting import cut_among as cut_among
    from drystone.jobs.selection import Selection as Selection
    from drystone.jobs.shipment import Shipment as Shipment
    from drystone.jobs.shipping import pack_fewest as pack_fewest
    from drystone.jobs.studies.result import StudyResult as StudyResult
    from drystone.jobs.studies.studying import study as study
    from drystone.jobs.verifying import Verification as Verification
    from drystone.jobs.verifying import verify as verify
    from drystone.jobs.wall_result import WallResult as WallResult
    from drystone.jobs.wall_result import WallStone as WallStone
    from drystone.jobs.walling import Waller as Waller
    from drystone.jobs.walling import wall as wall
    from drystone.packing.container import Box as Box
    from drystone.search import Iterations as Iterations
    from drystone.search import Progress as Progress
    from drystone.search import Seconds as Seconds
    from drystone.stability.assembly import Body as Body
    from drystone.stability.friction import Pyramid as Pyramid
    from drystone.stability.margins import Margin as Margin
    from drystone.stability.verdict import Verdict as Verdict
    from drystone.variables import Normal as Normal
    from drystone.variables import Uniform as Uniform
    from drystone.walling.backfill import Backfill as Backfill
    from drystone.walling.craft import Craft as Craft
    from drystone.walling.envelope import Envelope as Envelope

_MODULES = {
    "cutting.catalogue": "Product",
    "cutting.fractures": "Plane",
    "cutting.pieces": "separability",
    "errors": "DrystoneError InputError",
    "files.catalogue_table": "read_catalogue",
    "files.fracture_files": "read_fractures",
    "files.job": "Job",
    "files.job_file": "read_job",
    "files.model": "Model read",
    "files.poses": "read_as_built",
    "files.stock_table": "read_stock",
    "geometry.proximity": "distance overlaps",
    "geometry.repair": "mend",
    "geometry.solid": "Solid",
    "geometry.surface": "Surface",
    "jobs.check_result": "CheckResult",
    "jobs.checking": "check",
    "jobs.cut_result": "CutResult Piece",
    "jobs.cutting": "cut",
    "jobs.inspecting": "Inspection inspect",
    "jobs.loading": "load",
    "jobs.pack_result": "PackResult Placement",
    "jobs.packing": "pack",
    "jobs.result": "Result",
    "jobs.selecting": "cut_among",
    "jobs.selection": "Selection",
    "jobs.shipment": "Shipment",
    "jobs.shipping": "pack_fewest",
    "jobs.studies.result": "StudyResult",
    "jobs.studies.studying": "study",
    "jobs.verifying": "Verification verify",
    "jobs.wall_result": "WallResult WallStone",
    "jobs.walling": "Waller wall",
    "packing.container": "Box",
    "search": "Iterations Progress Seconds",
    "stability.assembly": "Body",
    "stability.friction": "Pyramid",
    "stability.margins": "Margin",
    "stability.verdict": "Verdict",
    "variables": "Normal Uniform",
    "walling.backfill": "Backfill",
    "walling.craft": "Craft",
    "walling.envelope": "Envelope",
}
offer(__name__, _MODULES)
