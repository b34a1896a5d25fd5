"""Runs two shaders on the same generated inputs, and compares all that they write."""
