"""The tools for changing IR."""
