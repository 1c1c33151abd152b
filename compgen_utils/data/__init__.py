"""SCAN's grammar, the splits, downloads, and the reader of tables."""
