"""Passes that make code smaller or faster, in either dialect."""
