"""Finds how two shaders differ, whatever their numbering."""
