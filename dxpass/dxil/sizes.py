"""The sizes that Direct3D fixes for all hardware."""

# One register of a constant buffer.
ROW_BYTES = 16
GROUPSHARED_BYTES = 32 << 10
WAVE_SIZES = (4, 8, 16, 32, 64, 128)
QUAD = 4
MAX_CONTROL_POINTS = 32
