"""Walls: their envelope, the waller's rules, and the planner that lays one stone at a time."""
