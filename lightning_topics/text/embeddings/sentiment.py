"""A pretrained sentiment classifier of the BERT family, run in 8 bits like a sentence encoder."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from scipy.special import softmax

from lightning_topics.errors import InputError
from lightning_topics.tables.columns import listing
from lightning_topics.text.embeddings.encoders import SentenceEncoder
from lightning_topics.text.embeddings.integer_encoder import IntegerEncoder, Layout
from lightning_topics.text.embeddings.model_files import settings_in

ENGLISH = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"

_SETTINGS = ("config.json", "tokenizer*.json", "vocab.*", "merges.txt")
_WINDOW = 256  # tokens
_LONGEST = 20 * _WINDOW  # characters, past which nothing need be tokenised
# A model with no neutral label is sure of nearly everything. These log-odds are a tone of tanh(1).
_SURE = 9
_LABELS = {
    r"very neg.*|1 star": -1,
    r"neg.*|2 stars": -0.8,
    r"neu.*|mixed|3 stars": 0,
    r"pos.*|4 stars": 0.8,
    r"very pos.*|5 stars": 1,
}
# For each kind of model: the two layers that read the first token, and what lies between them.
_HEADS: dict[str, tuple[str, Any, str]] = {
    "bert": ("bert.pooler.dense", np.tanh, "classifier"),
    "distilbert": ("pre_classifier", lambda values: values.clip(0), "classifier"),
    "roberta": ("classifier.dense", np.tanh, "classifier.out_proj"),
    "xlm-roberta": ("classifier.dense", np.tanh, "classifier.out_proj"),
}
_DISTILLED = {
    "distilbert.transformer": "encoder",
    "distilbert.": "",
    "q_lin": "self.query",
    "k_lin": "self.key",
    "v_lin": "self.value",
    "out_lin": "output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
}


@dataclass(frozen=True)
class SentimentModel(SentenceEncoder):
    """An encoder of width 1, whose number is a text's tone from −1 to 1. It is found and stored alike."""

    @classmethod
    def checked(cls, name: str) -> Self:
        """From a folder or a Hub name. A model that cannot give a tone is refused now."""
        local = Path(name).expanduser().is_dir()
        model = cls.named(name) if local else cls(name, _fetched(name, None).name)
        model([])
        return model

    def __call__(self, texts: list[str], device: torch.device | str = "cpu", threads: int = 0) -> np.ndarray:
        classifier = _classifier(self._found(), self.name, self.fingerprint)
        return classifier.tones([text[:_LONGEST] for text in texts])[:, None]

    def identity(self) -> list[Any]:
        return ["tone", self.revision or self.fingerprint]

    def _found(self) -> Path:
        if self.revision:
            return _fetched(self.name, self.revision)
        try:
            return super()._found()
        except InputError:
            raise InputError(
                f"The run took its tone from the model in a folder called {self}, which is no longer here as "
                "it was. Put that folder in the working directory."
            ) from None


def _fetched(name: str, revision: str | None) -> Path:
    """The Hub is asked only for a model that is not here, and for pickled weights only for want of others."""
    from huggingface_hub import snapshot_download

    failure: object = "it has no weights for PyTorch"
    for here, weights in product((True, False), ("model.safetensors", "pytorch_model.bin")):
        try:
            wanted = [*_SETTINGS, weights]
            folder = Path(
                snapshot_download(name, revision=revision, allow_patterns=wanted, local_files_only=here)
            )
        except Exception as error:  # the Hub's client and its HTTP library share no base class
            failure = failure if here else error
        else:
            if (folder / weights).is_file():
                return folder
    raise InputError(
        f"The tone_model {name!r} is no folder, and could not be loaded from the Hugging Face Hub "
        f"({' '.join(str(failure).split()):.150}). Check the name and the connection. With an outcome_column "
        "and without `tone`, tone is learned from the outcome, with no download."
    )


@lru_cache(maxsize=1)
def _classifier(folder: Path, name: str, _fingerprint: str | None) -> "_Classifier":
    config = settings_in(folder, "config.json")
    labels = [label for _, label in sorted(config.get("id2label", {}).items())]
    if config.get("model_type") not in _HEADS or config.get("hidden_act", config.get("activation")) != "gelu":
        raise InputError(f"The tone_model {name!r} must be of the kind {', '.join(_HEADS)}, with GELU.")
    known = (
        [value for words, value in _LABELS.items() if re.fullmatch(words, one.lower())] for one in labels
    )
    values = np.array([own[0] if own else np.nan for own in known])
    if not (len(values) and values.min() < 0 < values.max()):
        raise InputError(
            f"The tone_model {name!r} is no sentiment classifier. The labels in its config.json must be "
            f"negative, positive and perhaps neutral, or 1 to 5 stars. It has {listing(labels) or 'none'}."
        )
    try:
        return _Classifier(folder, config, values / np.abs(values).max())
    except Exception as error:  # each library has its own kinds, and some raise a bare Exception
        raise InputError(
            f"The tone_model in {folder} is damaged ({error!r:.150}). Fetch it again."
        ) from error


class _Classifier(IntegerEncoder):
    def __init__(self, folder: Path, config: dict[str, Any], values: np.ndarray) -> None:
        self._kind, self._values = config["model_type"], values
        if self._kind == "distilbert":
            sizes = {"num_hidden_layers": config["n_layers"], "num_attention_heads": config["n_heads"]}
            config = config | sizes | {"model_type": "bert", "layer_norm_eps": 1e-12}
        window = min(_WINDOW, config["max_position_embeddings"] - 2)
        super().__init__(folder, Layout(config, window, lower_case=False, mean=False, unit=False))

    def tones(self, texts: list[str]) -> np.ndarray:
        """The expected value of the label, or with only two labels a softer function of their odds."""
        (first, first_bias), (last, last_bias) = self._head
        # In double precision, so that a text's tone does not depend on how many are scored with it.
        logits = _HEADS[self._kind][1](self(texts).astype(float) @ first.T + first_bias) @ last.T + last_bias
        if len(self._values) == 2:
            return np.tanh(logits @ self._values / _SURE)
        return softmax(logits, 1) @ self._values if texts else np.zeros(0)

    def _read(self, folder: Path) -> tuple[Any, dict[str, torch.Tensor]]:
        from safetensors.torch import load_file

        if (folder / "model.safetensors").is_file():
            weights = load_file(folder / "model.safetensors")
        else:
            weights = torch.load(folder / "pytorch_model.bin", "cpu", weights_only=True)
        self._head = [
            [weights[f"{layer}.{part}"].double().numpy() for part in ("weight", "bias")]
            for layer in _HEADS[self._kind][::2]
        ]
        for old, new in _DISTILLED.items() if self._kind == "distilbert" else ():
            weights = {name.replace(old, new): values for name, values in weights.items()}
        return _tokenizer(folder), weights


def _tokenizer(folder: Path) -> Any:
    """Many classifiers are older than tokenizer.json, and have only their vocabulary."""
    from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer, Tokenizer
    from tokenizers.processors import RobertaProcessing

    if (folder / "tokenizer.json").is_file():
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    if (folder / "vocab.txt").is_file():
        lower = settings_in(folder, "tokenizer_config.json").get("do_lower_case", True)
        return Tokenizer.from_str(BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=lower).to_str())
    if not (folder / "merges.txt").is_file():
        raise FileNotFoundError("it has no tokenizer.json, vocab.txt or merges.txt")
    pairs = ByteLevelBPETokenizer(str(folder / "vocab.json"), str(folder / "merges.txt"))
    tokenizer = Tokenizer.from_str(pairs.to_str())
    ends: list[Any] = [(mark, pairs.token_to_id(mark)) for mark in ("</s>", "<s>")]
    tokenizer.post_processor = RobertaProcessing(ends[0], ends[1])
    return tokenizer
