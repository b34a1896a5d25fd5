"""Passes over LinAlg matrices and cooperative vectors."""
