"""Generated geometry."""
