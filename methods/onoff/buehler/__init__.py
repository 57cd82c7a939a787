"""Buehler's exact limits: the staircase of an ordering, and the search for the last value it accepts."""
