"""Generated stones and structures."""

from drystone.shapes.arches import Arch, barrel_vault, groin_vault
from drystone.shapes.domes import Dome
from drystone.shapes.stones import rubble
from drystone.shapes.walls import bonded_wall

__all__ = ["Arch", "Dome", "barrel_vault", "bonded_wall", "groin_vault", "rubble"]
