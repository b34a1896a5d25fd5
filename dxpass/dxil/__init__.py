"""Facts about DXIL, and typed views of a module's DXIL metadata."""
