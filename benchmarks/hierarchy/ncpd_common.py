"""What the hierarchy benchmarks have in common: a quiet fit, TensorLy as the peer, and Markdown tables."""

import logging
import time
import warnings

import numpy as np
import tensorly
import torch
from lightning.pytorch import Trainer
from tensorly.decomposition import non_negative_parafac_hals
from threadpoolctl import threadpool_limits

logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
warnings.filterwarnings("ignore", ".*LeafSpec|GPU available but not used")
torch.set_num_threads(1)
threadpool_limits(1)

TWEETS_HELP = "a table with the columns author, date and text; docs/hierarchy-results.md names the sources"


def fit(model, data, seed=0, steps=200, device="cpu", processes=1, **flags):
    """Seconds for the whole of `Trainer.fit`, once the tensor is in memory. One process counts CPU time."""
    _ = data.tensor
    torch.manual_seed(seed)
    clock = time.process_time if (device, processes) == ("cpu", 1) else time.perf_counter
    began = clock()
    Trainer(
        max_steps=steps,
        accelerator=device,
        devices=processes,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        **flags,
    ).fit(model, data)
    return clock() - began


def tensorly_fits(data, ranks, seed=0):
    """TensorLy's HALS with its defaults, from three random starts at each rank: least errors, and seconds."""
    array = data.tensor.values.to_dense().numpy()
    began = time.process_time()
    fits = [
        [
            non_negative_parafac_hals(array, rank, init="random", random_state=3 * seed + start)
            for start in range(3)
        ]
        for rank in ranks
    ]
    seconds = time.process_time() - began
    norm = np.linalg.norm(array)
    return [
        min(np.linalg.norm(array - tensorly.cp_to_tensor(cp)) / norm for cp in rank) for rank in fits
    ], seconds


def listed(values, digits=3):
    return ", ".join(f"{value:.{digits}f}" for value in values)


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names):
    print()
    print_row(*names)
    print("|" + "---|" * len(names))
