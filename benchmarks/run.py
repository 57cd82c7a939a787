"""Print the benchmarks as Markdown: `python benchmarks/run.py [NAME ...]` runs `bench_NAME.py`, or all."""

import sys
from importlib import import_module
from pathlib import Path

from timing import draw_unit, duration


def figure(value):
    return f"{float(f'{value:.3g}'):,.10g}"


def main():
    every = sorted(file.stem.removeprefix("bench_") for file in Path(__file__).parent.glob("bench_*.py"))
    print(f"One draw unit: {duration(draw_unit())}.")
    missed = 0
    for name in sys.argv[1:] or every:
        module = import_module(f"bench_{name}")
        print(f"\n### {module.__doc__.strip().rstrip('.')}\n")
        if hasattr(module, "survey"):
            print(module.survey(), end="\n\n", flush=True)
        if not hasattr(module, "measure"):
            continue
        print("| Job | Measured | Target | Detail |\n|---|---|---|---|")
        for row in module.measure():
            bounds = (("at most", row.at_most), ("at least", row.at_least))
            target = "".join(f"{words} {figure(bound)}" for words, bound in bounds if bound is not None)
            verdict = "" if row.met else " (**missed**)"
            print(
                f"| {row.job} | {figure(row.value)} {row.unit} | {target}{verdict} | {row.detail} |",
                flush=True,
            )
            missed += not row.met
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
