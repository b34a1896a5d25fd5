"""Follows pointers to the storage behind them, and rewrites accesses as that storage allows."""
