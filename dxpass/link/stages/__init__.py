"""Checks that the stages of a pipeline fit together, and trims what passes between them."""
