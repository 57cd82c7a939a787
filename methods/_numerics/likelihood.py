"""The on/off likelihood, without the cancellation that plain subtraction suffers at large counts."""

import math

from intervalbench import kernel


@kernel
def poisson_deviance(count: float, mean: float, excess: float) -> float:
    """Twice the drop in log-likelihood from `count` to `mean`. `excess` is an accurate `mean - count`."""
    if count == 0:
        return 2 * mean
    if abs(excess) > 0.01 * count:
        return 2 * (excess - count * math.log(mean / count))
    v = excess / (mean + count)  # log(mean / count) = 2 atanh(v)
    return 2 * v * (excess - 2 * count * v * v * (1 / 3 + v * v * (1 / 5 + v * v / 7)))


@kernel
def positive_root(a: float, b: float, c: float) -> float:
    """The larger root of `a x^2 - b x - c`, for `a > 0`."""
    root = math.sqrt(max(b * b + 4 * a * c, 0.0))
    return (b + root) / (2 * a) if b >= 0 else 2 * c / (root - b)


@kernel
def best_background(y: float, w: float, m: float, q: float) -> float:
    """b(q), the background that is most likely for a signal `q >= 0`."""
    return positive_root(1 + m, y + w - (1 + m) * q, w * q)


@kernel
def best_means(y: float, w: float, m: float, q: float) -> tuple[float, float]:
    """The most likely `(theta, b)` for a signal `q` of either sign."""
    if q >= 0:
        b = best_background(y, w, m, q)
        return q + b, b
    theta = positive_root(1 + m, y + w + (1 + m) * q, -y * q)
    return theta, theta - q


@kernel
def deviance_at(y: float, w: float, m: float, theta: float, b: float) -> float:
    """Twice the drop in log-likelihood from the counts' own means to a pair from `best_means`."""
    # At an inner maximum the two scores balance, which gives m b - w even where w is huge.
    off_excess = b * (y / theta - 1) if m > 1 and b > 0 and theta > 0 else m * b - w
    return poisson_deviance(y, theta, theta - y) + poisson_deviance(w, m * b, off_excess)


@kernel
def deviance(y: float, w: float, m: float, q: float) -> float:
    """Twice the drop in the profile log-likelihood at `q`, when the signal is free to be negative."""
    theta, b = best_means(y, w, m, q)
    return deviance_at(y, w, m, theta, b)


@kernel
def bounded_deviance(y: float, w: float, m: float, q: float) -> float:
    """D(q) for `q >= 0`: the drop from the maximum over `q, b >= 0`, which a deficit puts at `q = 0`."""
    if y * m >= w:
        return deviance(y, w, m, q)
    pooled = (y + w) / (1 + m)  # b(0)
    root = math.sqrt((pooled - q) ** 2 + 4 * q * w / (1 + m))
    shift = -2 * q * y / (1 + m) / (pooled + q + root)  # b(q) - b(0)
    drop = q + (1 + m) * shift - y * math.log1p((q + shift) / pooled) - w * math.log1p(shift / pooled)
    return max(2 * drop, 0.0)


@kernel
def deficit_slope(y: float, w: float, m: float) -> float:
    """The slope with which D(q) leaves 0 in a deficit. D is convex, so it stays above that line."""
    return 2 * (1 - y * (1 + m) / (y + w))


@kernel
def signed_root_residual(drop: float, half_slope: float, z: float) -> tuple[float, float]:
    """For `newton`: the root of a deviance, with the sign of z, less z; and its slope.

    Unlike the deviance, the signed root is nearly straight.
    """
    root = math.copysign(math.sqrt(max(drop, 0.0)), z)
    return root - z, half_slope / root
