"""What ray queries and ray-tracing pipelines share: hits, intersection and traversal."""
