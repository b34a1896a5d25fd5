"""The text of the IR. `formats/text` reads it back."""
