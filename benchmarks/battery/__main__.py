"""Run every default on every problem, and rewrite the tables:  python -m benchmarks.battery"""

from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.battery import contest
from benchmarks.battery.problems import PROBLEMS

FOLDER = Path(__file__).parents[1]


def results(entry):
    """Return a row for each estimator on one problem."""
    rows = []
    for name, ratios in contest.contest(entry.make()).items():
        true = ratios.pop("true RMSE", None)
        rows.append((entry.name, entry.half, name, max(ratios.values()), true))
    return rows


def summary(table):
    """Return the Markdown that counts each estimator's clear losses, and then lists them."""
    lines = [
        "| estimator | losses, first half | second half | median | worst | against the truth |",
        "|---|--:|--:|--:|--:|--:|",
    ]

    def losses(ratios):
        return f"{(ratios > 1).sum()} of {ratios.count()}" if ratios.count() else "–"

    for name, rows in [*table.groupby("estimator"), ("all", table)]:
        first, second = (losses(rows.measured[rows.half == half]) for half in (1, 2))
        typical = f"{rows.measured.median():.2f} | {rows.measured.max():.2f}"
        lines.append(f"| {name} | {first} | {second} | {typical} | {losses(rows.true)} |")
    lines += ["", "| problem | half | who lost, and by what ratio |", "|---|--:|---|"]
    for (half, problem), rows in table[table.measured > 1].groupby(["half", "problem"]):
        losers = ", ".join(f"{row.estimator} {row.measured:.2f}" for row in rows.itertuples())
        lines.append(f"| `{problem}` | {half} | {losers} |")
    return "\n".join([*lines, ""])


def main():
    found = Parallel(n_jobs=-1, verbose=5, batch_size=1)(map(delayed(results), PROBLEMS))
    columns = ["problem", "half", "estimator", "measured", "true"]
    table = pd.DataFrame([row for rows in found for row in rows], columns=columns)
    table.to_csv(FOLDER / "battery.csv", index=False, float_format="%.3f")
    (FOLDER / "battery.md").write_text(summary(table), encoding="utf-8")


if __name__ == "__main__":
    main()
