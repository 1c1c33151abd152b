"""A small encoder-decoder Transformer (Vaswani et al. 2017), as a baseline."""
