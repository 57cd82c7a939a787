"""Exact unconditional intervals: those that invert a test, and Buehler's limits."""
