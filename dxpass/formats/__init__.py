"""Reading and writing modules as text, bitcode and containers."""
