"""Choosing a checkpoint without the test labels."""
