"""Writes intrinsics and newer operations with the operations that a target has."""
