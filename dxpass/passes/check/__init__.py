"""Passes that report errors and change nothing."""
