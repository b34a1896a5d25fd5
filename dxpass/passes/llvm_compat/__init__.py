"""Passes that exist only to give the output of LLVM's passes."""
