"""The automatic batch size and length of a run, from the number of training documents."""

import math

_BATCHES_AN_EPOCH = 50
# Batch statistics are too noisy below the first size, and a step gains nothing above the second.
_BATCH_SIZES = 32, 1024
_STEPS = 500


def automatic_batch_size(num_documents: int) -> int:
    """Fifty batches an epoch, so that an epoch means about the same progress on any corpus."""
    return min(max(math.ceil(num_documents / _BATCHES_AN_EPOCH), _BATCH_SIZES[0]), _BATCH_SIZES[1])


def automatic_epochs(steps_an_epoch: int) -> int:
    """Whole epochs that make at least 500 steps, and at most 50 epochs: more only memorise a small corpus."""
    return min(math.ceil(_STEPS / max(steps_an_epoch, 1)), 50)
