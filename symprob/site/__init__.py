"""The static site: a playground, and problem sets as practice."""
