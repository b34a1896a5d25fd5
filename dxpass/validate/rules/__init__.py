"""The validator's rules, by subject."""
