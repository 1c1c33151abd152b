"""Files, tables, errors and progress."""
