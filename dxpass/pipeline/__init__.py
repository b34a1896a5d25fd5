"""Pipelines: their grammar, the passes they can name, and running them."""
