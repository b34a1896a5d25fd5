"""Cached, read-only facts about modules and functions."""
