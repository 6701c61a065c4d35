"""What a teacher gets back."""
