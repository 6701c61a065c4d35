"""Marking submissions: reading them, judging each step, and naming mistakes."""
