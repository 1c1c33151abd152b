"""Our kernels timed beside their peers."""
