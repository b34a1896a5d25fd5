"""The parser of IR text, for both dialects. Each file's parser extends the one before it."""
