"""Text to syntax trees with source spans."""
