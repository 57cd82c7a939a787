"""One proportion: X ~ Binomial(n, p)."""
