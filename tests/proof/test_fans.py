"""Proofs for a difference and a ratio of two chances, against searches that share no code with them."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import stats
from scipy.interpolate import BarycentricInterpolator

import intervalbench as ib
from intervalbench import Range
from intervalbench.proof.box import make_boxes
from intervalbench.proof.polynomials import CHEBYSHEV_NODES, NODES
from intervalbench.registry.lookup import get_problem

PROBLEM, SCORE, N1, N2 = "two-proportions", "miettinen-nurminen", 7, 11
BOXES = [
    ((0, 1), (0, 1)),
    ((0.1, 0.9), (0.05, 0.6)),
    ((0, 0.5), (0.2, 1)),
    ((0.3, 1), (0, 0.4)),
    ((0.002, 0.9), (0.003, 0.8)),
]


def prove(target, box):
    asked = {"problem": PROBLEM, "target": target, "n1": N1, "n2": N2}
    x1, x2 = np.indices((N1 + 1, N2 + 1))
    ends = ib.interval(SCORE, x1=x1, x2=x2, **asked)
    return ib.worst_case(SCORE, p1=Range(*box[0]), p2=Range(*box[1]), **asked), ends


def chances(p1, p2):
    first, second = (stats.binom.pmf(np.arange(n + 1), n, p[..., None]) for n, p in ((N1, p1), (N2, p2)))
    return first[..., None] * second[..., None, :]


def along(target, box, truths, shares):
    """Points on the lines of these truths, and the area for each unit of truth and share."""
    (a, b), (c, d), t = *box, truths[:, None]
    low, high = (a / t, b / t) if target == "ratio" else (a - t, b - t)
    low, high = np.maximum(low, c), np.minimum(high, d)
    p2 = (low + shares * (high - low)).clip(c, d)
    p1 = (p2 * t if target == "ratio" else p2 + t).clip(a, b)
    return p1, p2, (high - low) * (p2 if target == "ratio" else 1)


def cuts(target, box, ends):
    """The truths at the corners, and the ends between them."""
    with np.errstate(all="ignore"):
        corners = (np.divide if target == "ratio" else np.subtract).outer(*np.array(box, float)).ravel()
    corners = corners[~np.isnan(corners)].clip(-1, 1e9)
    return np.unique(np.concatenate([corners, *ends], axis=None).clip(corners.min(), corners.max()))


def coverage(ends, truths, weights):
    t = truths[:, None, None, None]
    return (weights * ((ends.lower <= t) & (t <= ends.upper))).sum(axis=(2, 3))


@pytest.mark.parametrize("target", ["difference", "ratio"])
@pytest.mark.parametrize("box", BOXES, ids=str)
def test_a_dense_search_finds_the_same_lowest_coverage(target, box):
    worst, ends = prove(target, box)
    truths = np.concatenate([np.linspace(a, b, 4) for a, b in pairwise(cuts(target, box, ends))])
    truths = truths + np.tile([1e-11, 0, 0, -1e-11], len(truths) // 4)
    truths = truths[(truths > 0) | (target == "difference")]
    lowest = coverage(ends, truths, chances(*along(target, box, truths, np.linspace(0, 1, 101))[:2])).min()
    assert worst.bound <= lowest <= worst.coverage + 1e-4
    assert worst.coverage - worst.bound <= 1e-5


@pytest.mark.parametrize("box", BOXES[1:], ids=str)
def test_a_ratios_averages(box):
    worst, ends = prove("ratio", box)
    nodes, weights = np.polynomial.legendre.leggauss(16)
    nodes, weights = (nodes + 1) / 2, weights / 2
    edges = cuts("ratio", box, ends)
    edges = np.union1d(edges, np.geomspace(max(edges[0], 1e-3), edges[-1], 60))
    truths = (edges[:-1, None] + np.diff(edges)[:, None] * nodes).ravel()
    p1, p2, area = along("ratio", box, truths, nodes)
    area *= np.outer(np.outer(np.diff(edges), weights), weights) / np.ptp(box, axis=1).prod()
    lengths = 1 / (1 + ends.lower) - 1 / (1 + ends.upper)
    assert worst.mean_coverage == pytest.approx(
        (area * coverage(ends, truths, chances(p1, p2))).sum(), abs=1e-8
    )
    assert worst.mean_length == pytest.approx(
        (area * (chances(p1, p2) * lengths).sum((2, 3))).sum(), abs=1e-8
    )


def test_interpolation_on_a_bent_block_is_within_its_error():
    values = {"p1": Range(0.01, 0.9), "p2": Range(0.02, 0.8), "n1": N1, "n2": N2}
    (box,) = make_boxes(get_problem(PROBLEM), values)
    places, used = np.linspace(0, 1, 5), []
    basis = BarycentricInterpolator(CHEBYSHEV_NODES, np.eye(NODES))(places)
    for block in [block for block in box.blocks("ratio", 1e-3) if any(block.bends)][::3]:
        at_nodes, truly = (
            chances(*np.moveaxis([[block.parameters_at([s, t]) for t in grid] for s in grid], 2, 0))
            for grid in (CHEBYSHEV_NODES, places)
        )
        errors = np.einsum("as,bt,stij->abij", basis, basis, at_nodes, optimize=True) - truly
        used.append(np.abs(errors).sum(axis=(2, 3)).max() / (sum(block.errors) + 1e-13))
    assert 0 < max(used) <= 1


@pytest.mark.parametrize(("box", "truth"), [({"p2": 0}, np.inf), ({"p1": 0}, 0)])
def test_a_side_of_the_square_has_one_ratio(box, truth):
    def only_few(x1, n1, x2, n2, level):
        return (truth, truth) if x1 + x2 < 3 else (1, 2)

    method = ib.from_function(only_few, problem=PROBLEM, target="ratio")
    values = {"p1": Range(0, 0.1), "p2": Range(0, 0.1)} | box
    worst = ib.worst_case(method, problem=PROBLEM, target="ratio", **values)
    assert worst.coverage == pytest.approx(stats.binom.cdf(2, 20, 0.1))
    assert worst.reaches(worst.coverage)
