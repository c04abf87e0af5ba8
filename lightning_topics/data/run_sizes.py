"""The automatic batch size and length of a run, from the number of training documents."""

import math
from typing import NamedTuple

_BATCHES_AN_EPOCH = 50
# Batch statistics are too noisy below the first size, and a step gains nothing above the second.
_BATCH_SIZES = 32, 1024


class Budget(NamedTuple):
    """Whole epochs that make at least `steps`, and at most `most_epochs`. More memorise a small corpus."""

    steps: int
    most_epochs: int
    batch_size: int | None = None  # None is `automatic_batch_size`

    def epochs(self, steps_an_epoch: int) -> int:
        return min(math.ceil(self.steps / max(steps_an_epoch, 1)), self.most_epochs)


FULL_BUDGET = Budget(500, 50)
# Enough where the network only refines a good start, and the mixture then takes over.
SHORT_BUDGET = Budget(150, 8)
# The bag encoder's negatives are the rest of its batch, so that is large on any corpus.
BAG_BUDGET = Budget(120, 25, 512)


def automatic_batch_size(num_documents: int) -> int:
    """Fifty batches an epoch, so that an epoch means about the same progress on any corpus."""
    return min(max(math.ceil(num_documents / _BATCHES_AN_EPOCH), _BATCH_SIZES[0]), _BATCH_SIZES[1])
