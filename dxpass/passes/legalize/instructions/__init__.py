"""The steps that replace the instructions, intrinsics and types that DXIL lacks."""
