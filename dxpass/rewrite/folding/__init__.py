"""Constant folding and algebraic identities."""
