"""Networks and data in other programs' files."""
