"""Seconds an interval for other packages. It runs in their own environment, and prints JSON."""

import json
import sys

import numpy as np

from timing import GRID, MANY_ROWS, best_time, proportions, timed, two_proportions

Y, W, M = GRID["y"], GRID["w"], GRID["m"]
# Slow peers get an even sample of the grid. Several fail on a zero count, so it has none.
SAMPLE = [(y, w) for y in range(4, 40, 10) for w in range(4, 40, 10)]
PYHF_BOUNDS = [(0, 100), (1e-10, 10)]

ROOT_LOOPS = """
#include <TRolke.h>
double rolke_grid(double m) {
    TRolke rolke(0.95);
    rolke.SetBounding(true);
    double low, high, sum = 0;
    for (int y = 0; y < 40; ++y)
        for (int w = 0; w < 40; ++w) {
            rolke.SetPoissonBkgKnownEff(y, w, m, 1.0);
            rolke.GetLimits(low, high);
            sum += high - low;
        }
    return sum;
}
double rolke_efficiency_grid(double m) {
    TRolke rolke(0.95);
    rolke.SetBounding(true);
    double low, high, sum = 0;
    for (int y = 0; y < 40; ++y)
        for (int w = 0; w < 40; ++w) {
            rolke.SetPoissonBkgBinomEff(y, w, 25, m, 50);
            rolke.GetLimits(low, high);
            sum += high - low;
        }
    return sum;
}
"""


def each(call, sample=SAMPLE):
    return best_time(lambda: [call(y, w) for y, w in sample]) / len(sample)


def rolke(loop="rolke_grid"):
    import ROOT

    ROOT.gInterpreter.Declare("#pragma cling optimize(3)\n" + ROOT_LOOPS)
    return best_time(lambda: getattr(ROOT, loop)(M)) / len(Y)


def root_feldman_cousins():
    import ROOT

    construction = ROOT.TFeldmanCousins(0.95)
    return each(lambda y, w: construction.CalculateUpperLimit(y, w / M))


def roostats_feldman_cousins():
    import ROOT

    ROOT.RooMsgService.instance().setGlobalKillBelow(ROOT.RooFit.FATAL)

    def solve(y, w):
        space = ROOT.RooWorkspace()
        space.factory(f"Poisson::on(y[{y},0,200], sum::theta(q[1,0,60], b[{w / M},0,150]))")
        space.factory(f"Poisson::off(w[{w},0,200], prod::mb(m[{M}], b))")
        space.factory("PROD::model(on, off)")
        counts = ROOT.RooArgSet(space["y"], space["w"])
        data = ROOT.RooDataSet("data", "data", counts)
        data.add(counts)
        model = ROOT.RooStats.ModelConfig("config", space)
        model.SetPdf("model")
        model.SetObservables(counts)
        model.SetParametersOfInterest("q")
        model.SetNuisanceParameters("b")
        construction = ROOT.RooStats.FeldmanCousins(data, model)
        construction.SetConfidenceLevel(0.95)
        construction.UseAdaptiveSampling(True)
        construction.FluctuateNumDataEntries(False)
        construction.SetNBins(20)
        return construction.GetInterval().UpperLimit(space["q"])

    solve(5, 2)
    return timed(lambda: [solve(y, w) for y, w in SAMPLE[::5]]) / len(SAMPLE[::5])


def astropy():
    from astropy.stats import poisson_conf_interval

    return each(
        lambda y, w: poisson_conf_interval(y, "kraft-burrows-nousek", background=w / M, confidence_level=0.95)
    )


def gammapy_sqrt_ts():
    """For all the rows."""
    from gammapy.stats import WStatCountsStatistic

    y, w, m = MANY_ROWS.values()
    return best_time(lambda: WStatCountsStatistic(y, w, 1 / m).sqrt_ts)


def gammapy():
    from gammapy.stats import WStatCountsStatistic

    statistic = WStatCountsStatistic(*np.array(SAMPLE).T, np.full(len(SAMPLE), 1 / M))
    return best_time(lambda: (statistic.compute_errn(1.96), statistic.compute_errp(1.96))) / len(SAMPLE)


def pyhf_model(w):
    from pyhf.simplemodels import uncorrelated_background

    return uncorrelated_background([1.0], [w / M], [w**0.5 / M])


def pyhf():
    from pyhf.infer.intervals.upper_limits import toms748_scan

    return each(
        lambda y, w: toms748_scan([y, w], pyhf_model(w), 0.5, 60, par_bounds=PYHF_BOUNDS), SAMPLE[::5]
    )


def pyhf_toys():
    """One test of one q, which is less than a limit needs. Each toy is two fits, so 100 stand for 10,000."""
    from pyhf.infer.calculators import ToyCalculator  # `hypotest` adds a band, which fails under NumPy 2.5

    def test(y, w, toys):
        model = pyhf_model(w)
        calculator = ToyCalculator([y, w], model, par_bounds=PYHF_BOUNDS, ntoys=toys, track_progress=False)
        return calculator.pvalues(calculator.teststatistic(10.0), *calculator.distributions(10.0))

    def cost(toys):
        return timed(lambda: [test(y, w, toys) for y, w in SAMPLE[::5]]) / len(SAMPLE[::5])

    cost(1)
    return (cost(101) - cost(1)) * 100


def statsmodels(method, y, w):
    from statsmodels.stats.rates import confint_poisson_2indep

    return confint_poisson_2indep(y, 1, w, M, method=method, compare="diff")


def statsmodels_proportion(method):
    from statsmodels.stats.proportion import proportion_confint

    x, n = proportions().values()
    return best_time(lambda: proportion_confint(x, n, method=method)) / len(x)


def statsmodels_difference(method):
    from statsmodels.stats.proportion import confint_proportions_2indep

    columns = two_proportions().values()
    return best_time(lambda: confint_proportions_2indep(*columns, method=method)) / len(next(iter(columns)))


PEERS = {
    "rolke": rolke,
    "rolke-efficiency": lambda: rolke("rolke_efficiency_grid"),
    "root-feldman-cousins": root_feldman_cousins,
    "roostats-feldman-cousins": roostats_feldman_cousins,
    "astropy": astropy,
    "gammapy": gammapy,
    "gammapy-sqrt-ts": gammapy_sqrt_ts,
    "pyhf": pyhf,
    "pyhf-toys": pyhf_toys,
    "statsmodels-wald": lambda: best_time(lambda: statsmodels("wald", Y, W)) / len(Y),
    "statsmodels-mover": lambda: best_time(lambda: statsmodels("mover", Y, W)) / len(Y),
    "statsmodels-score": lambda: each(lambda y, w: statsmodels("score", y, w)),
    "statsmodels-wilson": lambda: statsmodels_proportion("wilson"),
    "statsmodels-jeffreys": lambda: statsmodels_proportion("jeffreys"),
    "statsmodels-clopper-pearson": lambda: statsmodels_proportion("beta"),
    "statsmodels-difference-wald": lambda: statsmodels_difference("wald"),
    "statsmodels-difference-agresti-caffo": lambda: statsmodels_difference("agresti-caffo"),
    "statsmodels-difference-newcombe": lambda: statsmodels_difference("newcomb"),
    "statsmodels-scalar": lambda: best_time(lambda: statsmodels("wald", 5, 2)),
}

if __name__ == "__main__":
    print(f"\n{json.dumps({'seconds': PEERS[sys.argv[1]]()})}", flush=True)
