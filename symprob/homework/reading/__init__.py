"""From what a student sends to chains of terms."""
