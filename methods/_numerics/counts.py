"""What the methods for a signal on a background declare."""

ALL_TARGETS = ("q", "b", "theta")
BOTH_SIDES = ("two-sided", "upper")
