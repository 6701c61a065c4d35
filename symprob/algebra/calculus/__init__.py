"""Sums, integrals and numbers that have no closed form."""
