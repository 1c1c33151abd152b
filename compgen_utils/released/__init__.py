"""What earlier releases called things. The project itself uses none of these names."""
