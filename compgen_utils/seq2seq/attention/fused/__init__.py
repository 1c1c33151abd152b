"""The `fused` engine: the attention models as one compiled kernel for the CPU.

`engine.py` is what Python calls. It runs `network.py`, which is made of `layers.py`, whose matrix
products are in `products.py`.
"""
