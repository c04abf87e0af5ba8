"""The time of one training step (loss, gradients, Adam): the package's sparse step against a dense one.

The dense step is the same model and loss on a (documents, words) batch, written the usual way with
`topk` and `scatter`. Before any timing, the two losses are checked to agree.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor

from lightning_topics import BagOfWordsDataModule, ContrastiveNTM, RandomStart
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.losses import gaussian_kl, laplace_variance, overlap_penalty


def dense_loss(model: ContrastiveNTM, x: Tensor, generator: torch.Generator) -> Tensor:
    encoder, decoder, settings = model.encoder, model.decoder, model.hparams
    noise = encoder.draw_noise(len(x), generator)

    def heads(counts: Tensor) -> Tensor:
        inputs = model.encoder_input.norm * F.normalize(counts.log1p() * encoder.idf)
        return (F.softplus(inputs @ encoder.embedding) * noise.hidden) @ encoder.heads.T

    def posterior(outputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        scale = (anchor.var(0, correction=0) + encoder.eps).rsqrt()
        mean, log_variance = ((outputs - anchor.mean(0)) * scale + encoder.shift).chunk(2, 1)
        return (
            mean,
            log_variance,
            ((mean + (log_variance / 2).exp() * noise.normal) * noise.sample).softmax(1),
        )

    anchor = heads(x)
    mean, log_variance, z = posterior(anchor)
    log_probs = torch.addmm(decoder.background, z, decoder.weight).log_softmax(1)
    tfidf, k, views = x * encoder.idf, model.sampler.k, []
    used = torch.arange(k, device=x.device) < x.count_nonzero(1)[:, None] // 2
    for chosen in (
        tfidf.masked_fill(x == 0, torch.inf).topk(k, largest=False).indices,
        tfidf.topk(k).indices,
    ):
        reconstructed = x.sum(1, keepdim=True) * log_probs.detach().gather(1, chosen).exp()
        views.append(
            posterior(heads(x.scatter(1, chosen, torch.where(used, reconstructed, x.gather(1, chosen)))))[2]
        )
    losses = (
        -(x.log1p() * log_probs).sum(1) / np.log(2)
        + gaussian_kl(mean, log_variance, laplace_variance(model.num_topics, settings["alpha"]))
        + model.contrast(z, *views, model.beta)
    )
    overlap = overlap_penalty(decoder.weight, decoder.background)
    return losses.mean() + settings["overlap_weight"] * decoder.mean_length * overlap


def zipf_counts(documents: int, words: int, length: int) -> sp.csr_matrix:
    frequencies = 1 / (np.arange(words) + 20)
    rng = np.random.default_rng(0)
    return sp.csr_matrix(
        rng.multinomial(length, frequencies / frequencies.sum(), documents), dtype=np.float32
    )


def milliseconds(model: ContrastiveNTM, losses: list[Callable[[], Tensor]], steps: int) -> np.ndarray:
    """The median step of each loss. They take turns, so that a drift in the machine's speed falls on all."""
    optimizer = torch.optim.Adam(model.parameters(), 1e-3, fused=True)
    times = np.zeros((steps + 5, len(losses)))
    for step, kind in np.ndindex(times.shape):
        start = time.perf_counter()
        optimizer.zero_grad()
        losses[kind]().backward()
        optimizer.step()
        if model.device.type == "cuda":
            torch.cuda.synchronize()
        times[step, kind] = time.perf_counter() - start
    return 1000 * np.median(times[5:], axis=0)


def compare(words: int, args: argparse.Namespace) -> str:
    counts = zipf_counts(args.batch_size, words, args.length)
    model = ContrastiveNTM(50, initialiser=RandomStart())
    model.prepare(BagOfWordsDataModule(counts, range(words)), seed=0)
    model.to(args.device)
    generator = torch.Generator(args.device)
    # Both batches are on the device before the clock starts.
    documents, x = (
        Documents.from_csr(counts).to(model.device),
        torch.tensor(counts.toarray(), device=args.device),
    )
    losses = [lambda: model.loss_terms(documents, generator)["loss"], lambda: dense_loss(model, x, generator)]
    torch.testing.assert_close(*((generator.manual_seed(0), loss())[1] for loss in losses), rtol=1e-4, atol=0)
    sparse, dense = milliseconds(model, losses, args.steps)
    return f"| {words:,} | {counts.nnz:,} | {sparse:.1f} | {dense:.1f} | {dense / sparse:.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--words", type=int, nargs="+", default=[2_000, 5_000, 20_000])
    parser.add_argument("--batch_size", type=int, default=200)
    parser.add_argument("--length", type=int, default=150, help="words in a document")
    parser.add_argument("--steps", type=int, default=40)
    args = parser.parse_args()
    torch.set_num_threads(1)
    print("| words | non-zeros | sparse, ms | dense, ms | ratio |\n|---|---|---|---|---|")
    for words in args.words:
        print(compare(words, args), flush=True)


if __name__ == "__main__":
    main()
