"""LLVM's names for its DirectX passes, and the passes here that do the same work."""

LLVM_NAMES: dict[str, str] = {}
