"""The squeeze: stones that may sink a little into each other are pressed, rearranged, and then let apart."""
