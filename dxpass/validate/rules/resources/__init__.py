"""The rules for resources and the operations on them."""
