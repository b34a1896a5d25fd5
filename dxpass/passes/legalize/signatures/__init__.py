"""The passes for the inputs and outputs of graphics shaders."""
