"""Values that change over a run of `total` optimiser steps."""


def triangle_beta(step: int, total: int, initial: float) -> float:
    """Algorithm 1: β_t = β₀ + ½ − |T/2 − t| / T."""
    return initial + 0.5 - abs(total / 2 - min(step, total)) / total


def warm_up_and_decay(step: int, total: int) -> float:
    """A learning-rate factor that rises to 1 over the first twentieth of the run, then falls to 0."""
    return max(min(20 * (step + 1) / total, (1 - step / total) / 0.95, 1.0), 0.0)


def batch_norm_blend(step: int, total: int) -> float:
    """SCHOLAR's weight on the batch-normalised decoder: from 1 to 0 over three quarters of the run."""
    return max(1 - step / (0.75 * total), 0.0)
