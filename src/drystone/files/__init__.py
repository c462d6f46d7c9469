"""Readers, writers and schemas. Units and axes are converted here and nowhere else."""
