"""Saw plans: stock, fractures, a catalogue, and the searches for the most value."""
