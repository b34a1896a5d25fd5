"""DXIL containers: the files that Direct3D loads."""
