"""Passes that split vectors."""
