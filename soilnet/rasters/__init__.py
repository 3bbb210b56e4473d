"""Read a tile, write a tile, and run a function over the tiles of a grid."""
