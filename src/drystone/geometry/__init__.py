"""Solids and what can be measured on them: mass, facets, distances, overlaps, height maps and voxels."""
