"""DXIL's operations: the table of them, and how to recognize and make calls."""
