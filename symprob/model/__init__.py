"""What is known and what is asked. It has no syntax trees."""
