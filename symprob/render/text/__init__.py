"""Results as plain text and as JSON."""
