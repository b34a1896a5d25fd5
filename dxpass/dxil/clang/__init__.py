"""How clang's IR states resources and signatures."""
