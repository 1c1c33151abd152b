"""Kliegl and Xu's encoder-decoders, and the baseline without attention."""
