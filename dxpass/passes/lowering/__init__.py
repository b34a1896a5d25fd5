"""Passes that replace the intrinsics, instructions and integers that DXIL lacks."""
