"""Root signatures: their parts, their bytes, their language, and where a shader keeps them."""
