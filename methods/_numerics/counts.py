"""What the Bayesian methods declare."""

ALL_TARGETS = ("q", "b", "theta")
BOTH_SIDES = ("two-sided", "upper")
