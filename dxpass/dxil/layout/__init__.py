"""How data is laid out in buffers."""
