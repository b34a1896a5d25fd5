"""The stretch of `legalize` that takes handles and pointers out of clang's IR."""

# Resources are declared before any clean-up, so that an unused one still counts and can overlap.
LOWER_MEMORY = """
    when<cbuffers>(record-cbuffer-layouts), forward-handles, when<locals>(promote-locals),
    place-bindings, check-resources,
    lower-pointer-access, flatten-memory, lower-load-status, lower-resource-ops
"""
