"""Works out the shader flags from a module's code and resources."""
