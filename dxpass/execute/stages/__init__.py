"""How each shader stage launches its threads, and what becomes of their results."""
