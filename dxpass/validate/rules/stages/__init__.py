"""The rules for entry points, their signatures and each shader stage."""
