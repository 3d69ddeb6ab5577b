"""Intervals and tests over the seeds of a run."""

from collections.abc import Sequence
from statistics import fmean, stdev

from scipy import stats


def half_interval(values: Sequence[float]) -> float | None:
    """Half the width of Student's 95% interval for the mean. One run has none."""
    if len(values) < 2:
        return None
    return float(stats.t.ppf(0.975, len(values) - 1)) * stdev(values) / len(values) ** 0.5


def welch(first: Sequence[float], second: Sequence[float]) -> float | None:
    """The two-sided p-value of Welch's t-test. It needs two runs a side, and some variance."""
    if min(len(first), len(second)) < 2 or not (stdev(first) or stdev(second)):
        return None
    summaries = [number for values in (first, second) for number in (fmean(values), stdev(values), len(values))]
    return float(stats.ttest_ind_from_stats(*summaries, equal_var=False).pvalue)
