"""The fixed-function stages of a draw: tessellator, clipper, rasterizer and output merger."""
