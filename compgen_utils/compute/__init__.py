"""Devices, repeatable torch, and the tools that the compiled kernels are built with."""
