"""The steps that declare resources and lower the operations on them."""
