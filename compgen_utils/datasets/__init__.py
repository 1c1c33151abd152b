"""Where each data set comes from, and how it is found or downloaded."""
