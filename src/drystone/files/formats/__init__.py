"""One file for each format of meshes."""
