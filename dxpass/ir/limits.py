"""The limits past which input is refused. Each is far above what real shaders need."""

MAX_FILE_BYTES = 256 << 20
MAX_NESTING = 64
MAX_INTEGER_BITS = 1 << 16
MAX_ADDRSPACE = (1 << 24) - 1
# DXIL stops at 1,024 lanes. Longer vectors are read so that the validator can name the rule.
MAX_VECTOR_LANES = 1 << 16
# The scalars that one aggregate, copy or constant may be expanded into.
MAX_EXPANSION = 1 << 18
