"""Choose the widths, kernel and penalty of a partition of unity, from a sample of its patches."""

MAX_SAMPLES, MAX_PATCH_SIZE, MAX_DEGREE = 10_000_000, 1_000, 5
PATCH_SIZES = {1: 16, 2: 32, 3: 56}


def fit_partition():
    pass
