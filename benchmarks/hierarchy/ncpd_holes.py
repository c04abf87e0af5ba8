"""The synthetic tensor with 30% missing: error in the holes, and time, against TensorLy's masked fit.

python benchmarks/hierarchy/ncpd_holes.py [--trials 5] [--noise 0.1]
"""

import argparse
import time

import numpy as np
import tensorly
from ncpd_common import fit, listed, print_header, print_row
from tensorly.decomposition import non_negative_parafac

import lightning_topics as lt

RANKS = (7, 4, 2)
DRAWS = {"entries": (40, 40, 40), "fibres": (40, 40, 1)}


def trial(draws, noise, seed):
    """For each method, the errors at each rank and then the seconds."""
    values = lt.SyntheticTensorDataModule(noise, seed).tensor.values.numpy()
    holes = np.broadcast_to(np.random.default_rng(seed).random(draws) < 0.3, values.shape)

    def error(filled):
        return np.linalg.norm((values - np.asarray(filled))[holes]) / np.linalg.norm(values[holes])

    def ours(filling):
        seconds = fit(
            model := lt.NeuralNCPD(RANKS), lt.TensorDataModule(np.where(holes, filling, values)), seed
        )
        return [*(error(model.reconstruct(level)) for level in range(len(RANKS))), seconds]

    def peer(**arguments):
        began = time.process_time()
        fits = [non_negative_parafac(values * ~holes, rank, mask=1.0 - holes, **arguments) for rank in RANKS]
        seconds = time.process_time() - began
        return [*(error(tensorly.cp_to_tensor(cp)) for cp in fits), seconds]

    peers = np.array([peer(), *(peer(init="random", random_state=3 * seed + start) for start in range(3))])
    return {
        "Neural NCPD": ours(np.nan),
        "the same, with zeros in the holes": ours(0),
        "TensorLy, masked": peers[0],
        # The holes choose among its starts, which favours the peer.
        "TensorLy, best of four starts": [*peers[:, :-1].min(0), peers[:, -1].sum()],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--noise", type=float, default=0.1)
    options = parser.parse_args()
    fit(lt.NeuralNCPD(), lt.SyntheticTensorDataModule(), steps=1)  # lazy imports
    print_header("missing", "method", "error in the holes at ranks 7, 4, 2", "time, over TensorLy's")
    for missing, draws in DRAWS.items():
        trials = [trial(draws, options.noise, seed) for seed in range(options.trials)]
        means = {name: np.mean([own[name] for own in trials], 0) for name in trials[0]}
        for name, (*errors, seconds) in means.items():
            print_row(missing, name, listed(errors), f"{seconds / means['TensorLy, masked'][-1]:.2f}")


if __name__ == "__main__":
    main()
