"""Passes that print or draw, and change nothing."""
