"""The steps of `legalize`. A package whose name starts with `_` serves several of them."""
