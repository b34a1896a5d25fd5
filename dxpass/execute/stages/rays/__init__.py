"""The six ray-tracing stages: as a pipeline, or one shader alone."""
