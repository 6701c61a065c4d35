"""What is true: values, bounds, conflicts and witnesses."""
