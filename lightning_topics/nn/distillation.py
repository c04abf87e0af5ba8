"""BAT: distilling a transformer's view of each document into a topic model."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import scipy.sparse as sp
import torch
from filelock import FileLock
from torch import Tensor

from lightning_topics.errors import InputError
from lightning_topics.functional.documents import Documents
from lightning_topics.nn.loss_terms import LossTerm, Step
from lightning_topics.nn.parts import TrainingSet
from lightning_topics.storage.files import default_cache, written_whole
from lightning_topics.text.corpus.splits import Rows
from lightning_topics.text.corpus.store import content_key


@dataclass(frozen=True)
class BAT(LossTerm):
    """loss = λT² · cross-entropy(length · softmax(teacher / T), softmax(η / T)) + (1 − λ) · reconstruction.

    Before the first step the teacher is fine-tuned to predict each training document's bag of words.
    Its clipped logits are cached by content and settings. Needs the `transformers` extra.

    Args:
        teacher: an encoder's name on the Hugging Face Hub, or its folder.
        weight: λ.
        temperature: T.
        clip: keep this many logits for each distinct word of the document.
        epochs: of fine-tuning.
        learning_rate: of the teacher's body. Its new output layer learns twenty times as fast.
        chunk_length: tokens in a chunk. A document's logits are the mean of its chunks'.
        max_chunks: chunks read of each document.
        cache_dir: None is ~/.cache/lightning-topics.
    """

    teacher: str = "distilbert/distilbert-base-uncased"
    weight: float = 0.5
    temperature: float = 1.0
    clip: float = 10.0
    epochs: int = 3
    learning_rate: float = 5e-5
    chunk_length: int = 512
    max_chunks: int = 4
    cache_dir: str | None = None
    name = "distillation"

    def __post_init__(self) -> None:
        if not 0 <= self.weight <= 1:
            raise InputError(f"BAT's weight={self.weight} must be from 0 to 1.")
        for name in ("temperature", "clip", "epochs", "learning_rate", "chunk_length", "max_chunks"):
            if not getattr(self, name) > 0:
                raise InputError(f"BAT's {name}={getattr(self, name)} must be above 0.")

    def __call__(self, step: Step) -> Tensor | None:
        if (teacher := step.documents.inputs.get("teacher")) is None:
            return None
        return self.loss(teacher, step.decode(teacher, self.temperature), step.documents.sum(step.targets))

    def document_inputs(self, data: TrainingSet, device: torch.device) -> dict[str, Any]:
        return {"teacher": self.logits(data.text_chunks, data.training_rows(), device)}

    def loss(self, teacher: Documents, log_probs: Tensor, lengths: Tensor) -> Tensor:
        """(documents,), from the student's log softmax(η / T) at the teacher's entries."""
        odds = (teacher.counts.to(log_probs.dtype) / self.temperature).exp()
        return -(self.temperature**2) * lengths * teacher.sum(odds * log_probs) / teacher.sum(odds)

    def logits(
        self, text_chunks: Callable[[], Iterable[list[str]]], rows: Rows, device: torch.device
    ) -> sp.csr_matrix:
        """Clipped logits for the training rows, in the shape of their count matrix. A row's largest is 0."""
        student_only = ("weight", "temperature", "cache_dir")
        settings = {name: value for name, value in asdict(self).items() if name not in student_only}
        counts = rows.matrix()
        parts = [part.tobytes() for part in (rows.numbers, counts.indptr, counts.indices, counts.data)]
        parts += [file.read_bytes() for file in sorted(Path(self.teacher).glob("*")) if file.is_file()]
        key = content_key(text_chunks(), {**settings, "content": hashlib.sha256(b"".join(parts)).hexdigest()})
        path = Path(self.cache_dir or default_cache()).expanduser() / f"teacher-{key}.npz"
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):  # one process fine-tunes, and the others read its file
            if not path.exists():
                self.check_installed()
                from lightning_topics.nn.teacher import clipped_logits

                texts = [text for chunk in text_chunks() for text in chunk]
                with written_whole(path) as draft:
                    sp.save_npz(draft, clipped_logits(texts, rows, device, **settings))
        return sp.load_npz(path)

    @staticmethod
    def check_installed() -> None:
        if find_spec("transformers") is None:
            raise InputError("BAT needs the `transformers` extra: pip install transformers")
