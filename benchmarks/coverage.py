"""How often the 95% error bars hold, by family of the battery:  python -m benchmarks.coverage"""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.battery.problems import PROBLEMS
from rbflab import RegularizationNetwork

MOST_ROWS, SEEDS = 1_000, 3


def coverage(case):
    """Return the share of new measurements within 1.96 standard deviations of the prediction."""
    mean, std = RegularizationNetwork().fit(case.X, case.y).predict(case.X_test, return_std=True)
    return np.mean(np.abs(mean - case.y_test) <= 1.96 * std)


def main():
    rows = []
    for entry in PROBLEMS:
        if not (case := entry.make()).labels and len(case.X) <= MOST_ROWS:
            more = [] if case.truth is None else [entry.make(seed) for seed in range(1, SEEDS)]
            rows.append((entry.family, np.mean([coverage(each) for each in [case, *more]])))
            print(f"{rows[-1][1]:.0%} {entry.name}", flush=True)
    lines = ["| family | problems | covered | worst problem |", "|---|--:|--:|--:|"]
    for family, shares in pd.DataFrame(rows).groupby(0, sort=False)[1]:
        lines.append(f"| {family} | {len(shares)} | {shares.mean():.0%} | {shares.min():.0%} |")
    Path(__file__).with_name("coverage.md").write_text("\n".join([*lines, ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
