"""The steps of NeuralNCPD((50, 20, 5)) on a 9 × 11 × 2,000 tensor, whose ranks pass two modes' sizes.

python benchmarks/hierarchy/ncpd_step.py [--steps 200]
"""

import argparse
import time

import numpy as np
from lightning.pytorch.callbacks import LambdaCallback
from ncpd_common import fit, listed, print_header, print_row

import lightning_topics as lt


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200)
    steps = parser.parse_args().steps
    random = np.random.default_rng(0)
    rates = np.einsum("ir,jr,kr->ijk", *(random.random((size, 30)) ** 4 for size in (9, 11, 2000)))
    model, marks = lt.NeuralNCPD((50, 20, 5)), []
    clock = LambdaCallback(on_train_batch_start=lambda *_: marks.append(time.process_time()))
    whole = fit(model, lt.TensorDataModule(random.poisson(10 * rates)), steps=steps, callbacks=[clock])
    seconds = np.diff(marks)
    print_header("steps", "a step: mean, median, longest, s", "the whole fit, s", "errors")
    step = listed([seconds.mean(), np.median(seconds), seconds.max()])
    print_row(len(marks), step, f"{whole:.1f}", listed(model.relative_errors(), 4))


if __name__ == "__main__":
    main()
