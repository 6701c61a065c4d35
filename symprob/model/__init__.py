"""Syntax trees to variables, facts and questions."""
