"""The bytes of each kind of container part."""
