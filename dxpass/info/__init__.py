"""What `dxpass-info` and `dxpass.reflect` say about shaders."""
