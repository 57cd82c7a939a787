"""The difference and the ratio of two proportions."""
