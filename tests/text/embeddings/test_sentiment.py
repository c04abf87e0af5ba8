"""The 8-bit classifier, against the layers of torch's own transformer."""

import json

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from torch import nn

from lightning_topics import InputError
from lightning_topics.text.embeddings.sentiment import SentimentModel

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "good", "bad", "bed", "staff"]
TEXTS = ["Good bed", "bad staff bad", "bed", "unheard good staff"]
WIDTH = 16
DISTILBERT = (
    "embeddings transformer.layer.0 attention.q_lin attention.k_lin attention.v_lin attention.out_lin "
    "sa_layer_norm ffn.lin1 ffn.lin2 output_layer_norm"
)
BERT = (
    "embeddings encoder.layer.0 attention.self.query attention.self.key attention.self.value "
    "attention.output.dense attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm"
)


def classifier(folder, kind="distilbert", labels=("NEGATIVE", "POSITIVE")):
    """Writes an untrained model of one layer, and gives its function from a text to logits."""
    torch.manual_seed(0)
    layer = nn.TransformerEncoderLayer(WIDTH, 2, 32, 0.0, "gelu", 1e-12)
    words, places, norm = nn.Embedding(len(WORDS), WIDTH), nn.Embedding(40, WIDTH), nn.LayerNorm(WIDTH, 1e-12)
    first, last, attention = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, len(labels)), layer.self_attn
    last.weight.data *= 5
    start, inner, *names = (DISTILBERT if kind == "distilbert" else BERT).split()
    projections = zip(attention.in_proj_weight.chunk(3), attention.in_proj_bias.chunk(3), strict=True)
    rest = attention.out_proj, layer.norm1, layer.linear1, layer.linear2, layer.norm2
    parts = dict(
        zip(
            (f"{kind}.{inner}.{name}" for name in names),
            [*projections, *(one.parameters() for one in rest)],
            strict=True,
        )
    )
    others = {
        f"{kind}.{start}.word_embeddings": words,
        f"{kind}.{start}.position_embeddings": places,
        f"{kind}.{start}.LayerNorm": norm,
        "pre_classifier" if kind == "distilbert" else "bert.pooler.dense": first,
        "classifier": last,
    }
    parts |= {name: one.parameters() for name, one in others.items()}
    weights = {
        f"{name}.{part}": values.detach().clone()
        for name, own in parts.items()
        for part, values in zip(("weight", "bias"), own, strict=False)
    }
    config = {"model_type": kind, "max_position_embeddings": 40, "id2label": dict(enumerate(labels))}
    if kind == "distilbert":
        config |= {"n_layers": 1, "n_heads": 2, "activation": "gelu"}
    else:
        config |= {
            "num_hidden_layers": 1,
            "num_attention_heads": 2,
            "hidden_act": "gelu",
            "layer_norm_eps": 1e-12,
        }
    folder.mkdir()
    save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.txt").write_text("\n".join(WORDS))

    def logits(text):
        tokens = torch.tensor(
            [2, *(WORDS.index(one) if one in WORDS else 1 for one in text.lower().split()), 3]
        )
        state = first(layer(norm(words(tokens) + places.weight[: len(tokens)]))[0])
        return last(state.relu() if kind == "distilbert" else state.tanh()).detach()

    return logits


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def test_two_labels_give_their_odds(tmp_path):
    logits = classifier(tmp_path / "mood")
    tones = SentimentModel.checked(str(tmp_path / "mood"))(TEXTS)[:, 0]
    odds = [logits(text).diff().item() for text in TEXTS]
    np.testing.assert_allclose(9 * np.arctanh(tones), odds, atol=0.05 * np.ptp(odds) + 0.02)


def test_more_labels_give_their_mean_in_any_order(tmp_path):
    logits = classifier(tmp_path / "mood", "bert", ("Positive", "negative", "neutral"))
    tones = SentimentModel.checked(str(tmp_path / "mood"))([*TEXTS, "good " * 500])[:-1, 0]
    np.testing.assert_allclose(
        tones, [logits(text).softmax(0).numpy() @ [1, -1, 0] for text in TEXTS], atol=0.02
    )


def test_what_gives_no_tone_is_refused(tmp_path):
    classifier(tmp_path / "spam", labels=("LABEL_0", "LABEL_1"))
    classifier(tmp_path / "cut")
    (tmp_path / "cut" / "model.safetensors").write_bytes(b"short")
    for name, cause in ("spam", "no sentiment classifier"), ("cut", "damaged"), ("absent", "is no folder"):
        with pytest.raises(InputError, match=cause):
            SentimentModel.checked(str(tmp_path / name))
