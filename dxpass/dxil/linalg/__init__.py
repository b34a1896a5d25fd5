"""The facts of LinAlg and of cooperative vectors."""
