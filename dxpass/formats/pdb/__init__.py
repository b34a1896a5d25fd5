"""A shader's PDB: a container of debug parts, wrapped in the file format of Microsoft's PDBs."""
