"""The ledger: each testable claim, beside our result."""
