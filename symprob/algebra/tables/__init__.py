"""Sums of products of tables."""
