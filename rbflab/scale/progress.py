"""A progress bar that appears only on long fits. Set TQDM_DISABLE=1 to turn it off."""

from collections.abc import Iterable

from tqdm import tqdm

DELAY = 2.0  # seconds of work before a bar is shown


def progress(steps: Iterable | None, label: str, total: int | None = None) -> tqdm:
    """Wrap the steps of a loop; with `steps=None`, call `update()` after each step."""
    return tqdm(steps, desc=label, total=total, delay=DELAY, leave=False)
