"""Shrinks a shader for as long as a test still finds it interesting."""
