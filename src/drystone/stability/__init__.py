"""Assemblies of rigid bodies: their contacts, their equilibrium, and settling."""
