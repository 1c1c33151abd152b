"""Devices, repeatable torch, and the vector instructions of the compiled kernels."""
