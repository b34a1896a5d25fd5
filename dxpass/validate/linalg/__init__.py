"""The rules of LinAlg and of cooperative vectors."""
