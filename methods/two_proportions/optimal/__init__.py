"""The construction of nearly the least mean length, for a difference."""
