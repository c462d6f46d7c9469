"""Containers, and the searches that place stones in them."""
