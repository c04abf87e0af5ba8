"""BAT's teacher: a pretrained transformer, fine-tuned to predict a document's bag of words."""

import math

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from lightning_topics.functional.schedules import warm_up_and_decay
from lightning_topics.progress import tracked
from lightning_topics.text.corpus.splits import Rows

_BATCH = 8
_HEAD_RATE = 20


class Teacher(nn.Module):
    def __init__(self, name: str, totals: np.ndarray, chunk_length: int, max_chunks: int) -> None:
        """`totals` are the (words,) counts of the corpus, which the teacher starts by predicting."""
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.body = AutoModel.from_pretrained(name, dtype=torch.float32)
        self.chunk_length, self.max_chunks = min(chunk_length, self.tokenizer.model_max_length), max_chunks
        self.head = nn.Linear(self.body.config.hidden_size, len(totals))
        with torch.no_grad():
            self.head.weight.zero_()
            self.head.bias.copy_(torch.from_numpy(np.log(totals + 1)))

    def forward(self, texts: list[str]) -> Tensor:
        """(documents, words) logits: the mean over each document's chunks."""
        tokens = self.tokenizer(
            texts,
            max_length=self.chunk_length,
            truncation=True,
            padding=True,
            return_overflowing_tokens=True,
            return_tensors="pt",
        ).to(self.head.bias.device)
        owners = tokens["overflow_to_sample_mapping"]
        read = (
            torch.arange(len(owners), device=owners.device) - torch.searchsorted(owners, owners)
            < self.max_chunks
        )
        owners, mask = owners[read], tokens["attention_mask"][read]
        states = self.body(input_ids=tokens["input_ids"][read], attention_mask=mask).last_hidden_state
        logits = self.head((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))
        return (
            logits.new_zeros(len(texts), logits.shape[1]).index_add(0, owners, logits)
            / owners.bincount()[:, None]
        )


def clipped_logits(
    texts: list[str],
    rows: Rows,
    device: torch.device,
    *,
    teacher: str,
    clip: float,
    epochs: int,
    learning_rate: float,
    chunk_length: int,
    max_chunks: int,
) -> sp.csr_matrix:
    """Fine-tune on `rows`, then keep their largest clip · (distinct words) logits, less their maximum."""
    # One teacher serves every student's seed, so its own seed is fixed.
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(0)
        model = Teacher(teacher, np.ravel(rows.matrix().sum(axis=0)), chunk_length, max_chunks).to(device)
        _fine_tune(model, texts, rows, epochs, learning_rate)

    model.eval()
    sizes = np.zeros(rows.counts.shape[0], np.int64)
    sizes[rows.numbers] = np.ceil(clip * np.diff(rows.counts.indptr)[rows.numbers]).clip(
        max=rows.counts.shape[1]
    )
    values, words = [], []
    for numbers in tracked(_batches(rows.numbers), "Teacher's logits"):
        with torch.no_grad():
            logits = model([texts[number] for number in numbers]).cpu()
        for number, row in zip(numbers, logits, strict=True):
            words.append(row.topk(sizes[number]).indices.sort().values)
            values.append(row[words[-1]] - row.max())
    ends = np.concatenate([[0], sizes.cumsum()])
    return sp.csr_matrix((torch.cat(values).numpy(), torch.cat(words).numpy(), ends), shape=rows.counts.shape)


def _fine_tune(model: Teacher, texts: list[str], rows: Rows, epochs: int, rate: float) -> None:
    """A plain loop, since it runs inside the student's Trainer and on one of its processes."""
    rng = np.random.default_rng(0)
    batches = [numbers for _ in range(epochs) for numbers in _batches(rng.permutation(rows.numbers))]
    groups = [
        {"params": model.body.parameters()},
        {"params": model.head.parameters(), "lr": _HEAD_RATE * rate},
    ]
    optimizer = torch.optim.AdamW(groups, rate, weight_decay=0.0, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: warm_up_and_decay(step, len(batches))
    )
    model.train()
    for numbers in tracked(batches, "Fine-tuning the teacher"):
        log_probs = model([texts[number] for number in numbers]).log_softmax(1)
        counts = torch.from_numpy(rows.counts[numbers].toarray()).to(log_probs)
        optimizer.zero_grad()
        (-(counts * log_probs).sum() / counts.sum()).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()


def _batches(numbers: np.ndarray) -> list[np.ndarray]:
    return np.array_split(numbers, math.ceil(len(numbers) / _BATCH))
