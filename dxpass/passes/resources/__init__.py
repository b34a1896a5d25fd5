"""Passes that bind resources and lower handles and their operations."""
