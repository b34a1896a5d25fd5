"""What shaders are bound to: buffers, textures and samplers."""
