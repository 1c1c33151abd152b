"""A grammar that is induced from the training examples."""
