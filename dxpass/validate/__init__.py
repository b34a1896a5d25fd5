"""The rules of Microsoft's validator, each in a `*_rules.py` file for its subject."""
