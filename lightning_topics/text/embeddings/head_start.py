"""Embedding texts on the spare cores, while one core imports Lightning and counts the words."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
import torch

from lightning_topics.text.embeddings.encoders import SentenceEncoder

_MOST_TEXTS, _BATCH = 20_000, 48

_stop: ContextVar[Callable[[SentenceEncoder], dict[str, np.ndarray]]] = ContextVar("stop")


@contextmanager
def head_start(name: str, texts: Sequence[str], clean: Callable[[str], str]) -> Iterator[None]:
    """Until the block calls `resumed`. It guesses that whole texts will be wanted, and changes no vector."""
    encoder, spare = SentenceEncoder.named(name), torch.get_num_threads() - 1
    if not (spare and encoder.integers):  # only there is a text's vector the same in any batch
        yield
        return
    encoder([])  # so that it is loaded by this thread, and once
    found: dict[str, np.ndarray] = {}
    pool, texts = ThreadPoolExecutor(spare), sorted(texts[:_MOST_TEXTS], key=len)

    def work(start: int) -> None:
        batch = list(map(clean, texts[start : start + _BATCH]))
        found.update(zip(batch, encoder(batch, threads=1), strict=True))

    def stop(wanted: SentenceEncoder) -> dict[str, np.ndarray]:
        pool.shutdown(cancel_futures=True)
        return found if wanted == encoder else {}

    token = _stop.set(stop)
    try:
        for start in range(0, len(texts), _BATCH):
            pool.submit(work, start)
        yield
    finally:
        _stop.reset(token)
        stop(encoder)


def resumed(encoder: SentenceEncoder, device: torch.device) -> Callable[[list[str]], np.ndarray]:
    """The encoder, which passes over the texts that a head start has done."""
    found = _stop.get(lambda _: {})(encoder)

    def encode(texts: list[str]) -> np.ndarray:
        new = iter(encoder([text for text in texts if text not in found], device))
        return np.array([found[text] if text in found else next(new) for text in texts])

    return encode
