"""A user's own loss term, from Python and from a recipe."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
import torch

from lightning_topics import LossTerm, Scholar, TextDataModule
from lightning_topics.cli.main import main
from lightning_topics.training import fit_quietly
from tests.corpora import planted_texts


@dataclass(frozen=True)
class Favour(LossTerm):
    """Pushes each even row to topic 0."""

    weight: float = 50.0

    def document_inputs(self, data, device):
        return {"even": (torch.arange(data.training_rows().counts.shape[0]) % 2 == 0).numpy()}

    def __call__(self, step):
        assert step.documents.inputs["even"].equal(step.documents.rows % 2 == 0)
        return -step.proportions[:, 0].log() * step.documents.inputs["even"]


def test_a_term_joins_the_loss_with_its_weight_and_steers_the_fit():
    model, data = Scholar(4, terms=[Favour()], seed=0), TextDataModule(planted_texts())
    logged = fit_quietly(model, data, max_epochs=10).callback_metrics
    rest = (
        logged["train/reconstruction"]
        + logged["train/kl"]
        + 0.04 * model.decoder.mean_length * logged["train/overlap"]
    )
    assert float(logged["train/loss"]) == pytest.approx(float(rest + 50 * logged["train/Favour"]), rel=1e-4)
    (batch,) = model.batches(planted_texts())
    assert (model.proportions(batch)[::2].argmax(1) == 0).float().mean() > 0.9


def test_a_recipe_names_a_term(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("posts.txt").write_text("\n".join(planted_texts()))
    Path("own_terms.py").write_text(
        "from dataclasses import dataclass\nfrom lightning_topics import LossTerm\n\n"
        "@dataclass(frozen=True)\nclass Constant(LossTerm):\n    value: float = 1.0\n\n"
        "    def __call__(self, step):\n        return step.log_probs.new_tensor(self.value)\n"
    )
    Path("recipe.yaml").write_text(
        "model:\n  class_path: Scholar\n  init_args:\n    num_topics: 4\n    codebook: {Fruit: [apple]}\n"
        "    terms: [{class_path: own_terms.Constant, init_args: {value: 3}}]\n"
        "data: {class_path: TextDataModule, init_args: {source: posts.txt}}\ntrainer: {max_epochs: 1}\n"
    )
    main(["fit", "--config", "recipe.yaml"])
    assert pd.read_csv("lightning_logs/version_0/metrics.csv")["train/Constant"].dropna().tolist() == [3]


@pytest.mark.parametrize(
    ("terms", "message"), [([len], "list of LossTerm"), ([Favour(), Favour(2)], "named 'Favour'")]
)
def test_bad_terms_are_refused(terms, message):
    with pytest.raises(ValueError, match=message):
        Scholar(4, terms=terms)
