"""Functions on arrays of scores and answers: intervals, votes and breakdowns."""
