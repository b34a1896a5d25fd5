"""The bits in the operands of barriers."""

# Both forms of barrier have this bit: in the older one's mode, and in the newer one's semantics.
GROUP_SYNC = 1

# The mode of `Barrier`.
FENCE_DEVICE, FENCE_GROUP_UAV, FENCE_GROUPSHARED = 2, 4, 8

# The memory types of `BarrierByMemoryType`. "All memory" means all that the stage has.
UAV_MEMORY, GROUPSHARED_MEMORY, NODE_RECORD_MEMORY, ALL_MEMORY = 1, 2, 12, 15

# The semantics of the barriers that shader model 6.8 brought.
GROUP_SCOPE, DEVICE_SCOPE, REORDER_SCOPE = 2, 4, 8
GROUP_SEMANTICS = GROUP_SYNC | GROUP_SCOPE
