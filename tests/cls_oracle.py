"""CLs straight from its definition, on a whole table of counts. It shares no code with the method."""

import numpy as np
from scipy.special import logsumexp, xlogy
from scipy.stats import poisson


def background(y, w, m, q):
    linear = y + w - (1 + m) * q
    return (linear + np.sqrt(linear**2 + 4 * (1 + m) * w * q)) / (2 * (1 + m))


def log_likelihood(y, w, m, q):
    b = background(y, w, m, q)
    return xlogy(y, q + b) - (q + b) + xlogy(w, m * b) - m * b


def q_tilde(y, w, m, q):
    best = np.clip(y - w / m, 0, q)
    return 2 * (log_likelihood(y, w, m, best) - log_likelihood(y, w, m, q))


def cls(y, w, m, q, shape=None):
    """`shape` is that of the table, which by default reaches far beyond both laws."""
    means = [(signal + (b := background(y, w, m, signal)), m * b) for signal in (q, 0)]
    largest = np.max([*means, (y, w)], axis=0)
    on, off = np.indices(shape or (largest + 8 * np.sqrt(largest) + 15).astype(int), sparse=True)
    extreme = q_tilde(on, off, m, q) >= q_tilde(y, w, m, q) - 1e-11
    signal, null = (
        logsumexp((poisson.logpmf(on, mean_on) + poisson.logpmf(off, mean_off))[extreme])
        for mean_on, mean_off in means
    )
    return np.exp(signal - null)
