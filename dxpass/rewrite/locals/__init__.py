"""Takes local variables out of memory: SROA, then mem2reg."""
