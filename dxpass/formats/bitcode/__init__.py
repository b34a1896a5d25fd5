"""LLVM 3.7 bitcode, as DXC reads and writes it."""
