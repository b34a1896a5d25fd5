"""Sets up a run from a pipeline file or from arrays, and checks its results."""
