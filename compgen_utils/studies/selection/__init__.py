"""The study of criteria that choose a checkpoint."""
