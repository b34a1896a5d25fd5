"""Passes that change a compiled shader on request."""
