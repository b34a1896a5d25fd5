"""Runs one job on many shaders."""
