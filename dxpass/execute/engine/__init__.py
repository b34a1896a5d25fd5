"""Runs code for many threads in lockstep, whatever the shader stage."""
