"""Passes that move compiled DXIL to another shader model."""
