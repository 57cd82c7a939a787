"""Draws coverage with a panel for each method, since eight saw-toothed lines hide each other."""

import intervalbench as ib

results = ib.load("../../build/reports/proportion")
ib.plot_coverage(results, panels="method").savefig("by-method.png", dpi=150)
