"""Runs compute shaders on the CPU, with all threads of many groups as one NumPy array."""
