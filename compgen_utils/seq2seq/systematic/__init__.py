"""Two streams, in which interchangeable words share one role."""
