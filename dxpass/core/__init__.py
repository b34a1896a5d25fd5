"""What passes and analyses are, and the context that they run in."""
