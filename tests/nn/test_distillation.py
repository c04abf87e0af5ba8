import numpy as np
import pytest
import torch

from lightning_topics import BAT, ContrastiveNTM, Scholar, TextDataModule
from lightning_topics.training import fit_quietly
from tests.corpora import THEMES, planted_data, planted_texts, recovers_themes


def logits(model, data):
    return model.distillation.document_inputs(data, model.device)["teacher"]


@pytest.fixture(scope="module")
def run(tiny_teacher, tmp_path_factory):
    cache = str(tmp_path_factory.mktemp("cache"))
    bat = BAT(
        str(tiny_teacher), 0.7, temperature=2.0, clip=1.5, learning_rate=3e-3, chunk_length=8, cache_dir=cache
    )
    model, data = (
        ContrastiveNTM(4, distillation=bat, damp_counts=False, seed=0),
        TextDataModule(planted_texts()),
    )
    return model, data, fit_quietly(model, data, max_epochs=5, accelerator="cpu")


def test_the_teacher_learns_each_training_documents_theme_and_is_clipped(run):
    model, data, trainer = run
    training = data.corpus.splits == 0
    teacher = logits(model, data)
    kept = np.diff(teacher.indptr)
    np.testing.assert_array_equal(kept, np.ceil(1.5 * data.counts().getnnz(axis=1)) * training)
    rows = np.flatnonzero(training)
    best = [data.vocabulary[row.indices[row.data.argmax()]] for row in teacher[rows]]
    assert np.mean([word in THEMES[row % 4] for word, row in zip(best, rows, strict=True)]) > 0.9
    assert recovers_themes(model.top_words(10))
    assert trainer.callback_metrics["train/distillation"] > 0


def test_the_students_loss_follows_the_equation(run):
    model, rows = run[0], run[1].training_rows().with_inputs(teacher=logits(*run[:2]))
    numbers = rows.numbers[:9]
    batch = rows.documents(numbers)
    terms = Scholar.loss_terms(model, batch, torch.Generator().manual_seed(0))
    z = model.encoder.sample(batch, torch.Generator().manual_seed(0)).proportions
    teacher, stored = torch.full((9, 40), -torch.inf), rows.inputs["teacher"][numbers].tocoo()
    teacher[stored.row, stored.col] = torch.tensor(stored.data)
    student = ((z @ model.decoder.weight + model.decoder.background) / 2).log_softmax(1)
    distilled = -4 * (12 * (teacher / 2).softmax(1) * student).sum(1).mean()
    torch.testing.assert_close(terms["distillation"], distilled)
    rest = terms["kl"] + 0.04 * 12 * terms["overlap"]
    torch.testing.assert_close(terms["loss"], 0.7 * distilled + 0.3 * terms["reconstruction"] + rest)


def test_logits_are_cached_and_a_checkpoint_needs_no_teacher(run, monkeypatch, tmp_path):
    model, data, trainer = run
    monkeypatch.setattr("lightning_topics.nn.distillation.find_spec", lambda name: None)
    again = TextDataModule(planted_texts())
    fit_quietly(Scholar(3, distillation=model.distillation), again, max_steps=1, accelerator="cpu")
    np.testing.assert_array_equal(logits(model, again).data, logits(model, data).data)
    with pytest.raises(ValueError, match="pip install transformers"):
        fit_quietly(
            Scholar(3, distillation=model.distillation), TextDataModule(planted_texts(seed=1)), max_steps=1
        )
    trainer.save_checkpoint(tmp_path / "model.ckpt")
    assert (
        ContrastiveNTM.load_from_checkpoint(tmp_path / "model.ckpt")
        .transform("wolf")
        .equal(model.transform("wolf"))
    )


def test_counts_alone_cannot_be_distilled():
    with pytest.raises(ValueError, match="no raw text"):
        fit_quietly(Scholar(4, distillation=BAT()), planted_data(), max_steps=1)
