"""Intervals for users' own data, and reading their files."""
