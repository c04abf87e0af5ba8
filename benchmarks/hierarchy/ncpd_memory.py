"""Peak memory of a default fit to five million non-zeros, the interpreter and the input included.

python benchmarks/hierarchy/ncpd_memory.py [--shape 500 400 50000] [--steps 200] [--processes 1]
    [--val_fraction 0]
"""

import argparse
import math
import resource

import numpy as np
import scipy.sparse as sp
from ncpd_common import fit, listed, print_header, print_row

import lightning_topics as lt

TOPICS = 8


def planted_tensor(shape, entries):
    """Counts of draws from eight topics, each on its own random half of every mode."""
    random = np.random.default_rng(0)
    topic = random.integers(TOPICS, size=entries, dtype=np.int8)
    halves = [
        np.array([random.permutation(size)[: size // 2] for _ in range(TOPICS)], np.int32) for size in shape
    ]
    indices = [half[topic, random.integers(half.shape[1], size=entries)] for half in halves]
    return sp.coo_array((np.ones(entries, np.float32), indices), shape=shape)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", type=int, nargs="+", default=[500, 400, 50_000])
    parser.add_argument("--entries", type=int, default=5_010_000, help="draws; a few fall on the same cell")
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("--val_fraction", type=float, default=0.0)
    options = parser.parse_args()
    array = planted_tensor(tuple(options.shape), options.entries)
    model, data = lt.NeuralNCPD(), lt.TensorDataModule(array, val_fraction=options.val_fraction)
    seconds = fit(model, data, steps=options.steps, processes=options.processes)
    if model.global_rank == 0:
        print_header("shape", "non-zeros", "dense float32, GB", "peak, GB", "seconds", "errors")
        print_row(
            " × ".join(f"{size:,}" for size in options.shape),
            f"{len(data.tensor.values.values()):,}",
            f"{4 * math.prod(options.shape) / 1e9:,.0f}",
            f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.2f}",  # Linux counts KiB
            f"{seconds:.0f}",
            listed(model.relative_errors(), 5),
        )


if __name__ == "__main__":
    main()
