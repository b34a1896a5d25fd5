"""The steps that take pointers out of the code."""
