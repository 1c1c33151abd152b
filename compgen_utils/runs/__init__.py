"""Training many seeds, storing them, and reading them back."""
