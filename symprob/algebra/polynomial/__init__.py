"""Systems of polynomial equations and inequalities."""
