"""The likelihood methods straight from their definitions, in 80-digit arithmetic."""

import mpmath as mp

mp.mp.dps = 80  # r* divides by the cube of a root that can be 1e-18 beside the estimate


def crossing(rising, low, high=None):
    """Where a rising function passes 0, by bisection; `low` if it is already there."""
    low = mp.mpf(low)
    if rising(low) >= 0:
        return low
    if high is None:
        reach = mp.mpf(1)
        while rising(low + reach) < 0:
            reach *= 4
        high = low + reach
    for _ in range(110):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < 0 else (low, middle)
    return low


def z_of(tail):
    return mp.sqrt(2) * mp.erfinv(1 - 2 * mp.mpf(tail))


class Likelihood:
    def __init__(self, y, w, m):
        self.y, self.w, self.m = mp.mpf(y), mp.mpf(w), mp.mpf(m)
        self.estimate = self.y - self.w / self.m
        self.pooled = (self.y + self.w) / (1 + self.m)

    def log(self, theta, b):
        terms = ((self.y, theta), (self.w, self.m * b))
        return sum((count * mp.log(max(mean, 0)) if count else 0) - mean for count, mean in terms)

    def b(self, q):
        a = self.y + self.w - (1 + self.m) * q
        return (a + mp.sqrt(max(a * a + 4 * (1 + self.m) * self.w * q, 0))) / (2 * (1 + self.m))

    def drop(self, theta, b, bounded):
        deficit = bounded and self.estimate < 0
        top = self.log(self.pooled, self.pooled) if deficit else self.log(self.y, self.w / self.m)
        return max(2 * (top - self.log(theta, b)), 0)

    def deviance(self, q, bounded=True):
        return self.drop(q + self.b(q), self.b(q), bounded)

    def profile(self, z, target="q", bounded=True):
        deficit = bounded and self.estimate < 0
        off = self.w / self.m
        top, deviance = {
            "q": (0 if deficit else self.estimate, lambda q: self.deviance(q, bounded)),
            "b": (
                self.pooled if deficit else off,
                lambda b: self.drop(max(b, self.y) if bounded else self.y, b, bounded),
            ),
            "theta": (
                self.pooled if deficit else self.y,
                lambda t: self.drop(t, min(t, off) if bounded else off, bounded),
            ),
        }[target]
        upper = crossing(lambda t: deviance(t) - z * z, top)
        if target == "q" and not bounded:
            return -crossing(lambda t: deviance(-t) - z * z, -top), upper
        return crossing(lambda t: z * z - deviance(t), 0, top), upper

    def score(self, q):
        b = self.b(q)
        return (q - self.estimate) / mp.sqrt(q + b + b / self.m + mp.mpf(10) ** -90)

    def rstar(self, q):
        """Barndorff-Nielsen's formula with Fraser's u, from determinants in the parameters (q, b)."""
        y, w, m, b = self.y, self.w, self.m, self.b(q)
        r = mp.sign(q - self.estimate) * mp.sqrt(self.deviance(q, bounded=False))
        if y * w == 0:
            return r
        theta = q + b
        departure = mp.log(y / theta) / b - mp.log(w / m / b) / theta
        jacobian, information = m / (y * w), m * m / (y * w)
        u = departure / jacobian * mp.sqrt(information / (y / theta**2 + w / b**2))
        return r + mp.log(abs(u / r)) / r

    def cls(self, q):
        observed = self.deviance(q) if q > self.estimate else 0
        expected = Likelihood(self.pooled, self.m * self.pooled, self.m).deviance(q)
        root = mp.sqrt(expected)
        shift = mp.sqrt(observed) - root if observed <= expected else (observed - expected) / (2 * root)
        return mp.ncdf(-shift - root) / mp.ncdf(-shift)
