"""Watches a run for what would go wrong on a GPU, and shows what one thread computes."""
