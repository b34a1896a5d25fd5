"""The typed model of a shader. Metadata is its storage, and only this package decodes that."""
