"""The rules for functions, instructions and types."""
