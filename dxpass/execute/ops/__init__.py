"""The handlers of DXIL's operations."""
