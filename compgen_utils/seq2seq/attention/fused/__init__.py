"""The `fused` engine: the built-in models as one compiled kernel for the CPU."""
