"""Passes that turn pointers and aggregates into the few forms that DXIL allows."""
