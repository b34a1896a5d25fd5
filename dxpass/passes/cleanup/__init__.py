"""Passes that make code smaller or plainer, in either dialect."""
