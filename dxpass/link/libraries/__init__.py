"""Links libraries into one library or one shader."""
