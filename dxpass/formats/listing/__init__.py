"""The comments around the text of a container: tables for people, and notes to read back."""
