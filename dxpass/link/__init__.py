"""What `dxpass-link` does: it links `libraries/`, and checks and trims `stages/`."""
