"""Generated stones and structures."""

from drystone.shapes.stones import rubble

__all__ = ["rubble"]
