"""The checkpoints and corpora that earlier releases stored still open, and give what they gave."""

import json

import numpy as np
import pytest

import lightning_topics as lt
from lightning_topics.text.corpus.store import open_corpus
from tests.corpora import theme_vectors
from tests.stored import DATED, FIXTURES, NEW, TABLE, outputs

MODELS_3 = FIXTURES / "format-3-9820385/models"

pytestmark = pytest.mark.filterwarnings("ignore:.*opened as a ContrastiveClusters")


@pytest.mark.parametrize(
    "path", sorted(FIXTURES.glob("format-*/*.ckpt")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_stored_checkpoint_gives_what_it_gave(path):
    expected = json.loads((path.parent / "expected.json").read_text())[path.stem]
    found = outputs(getattr(lt, path.stem).load_from_checkpoint(path))
    assert found["words"] == expected["words"]
    assert found["numbers"] == pytest.approx(expected["numbers"], abs=1e-5)


@pytest.mark.parametrize("path", sorted(MODELS_3.glob("*.ckpt")), ids=lambda path: path.stem)
def test_either_network_of_format_3_gives_what_it_gave(path):
    expected = json.loads((MODELS_3 / "expected.json").read_text())[path.stem]
    embeddings = theme_vectors if "vectors" in path.stem else None
    texts = [*NEW["text"], "garage parking permit"] if "TopicModel" in path.stem else NEW
    for load in (lt.ContrastiveNTM.load_from_checkpoint, lt.TopicModel.load):
        model = load(path, embeddings=embeddings)
        assert model.top_words(3) == expected["words"]
        assert model.transform(texts).flatten().tolist() == pytest.approx(expected["numbers"], abs=1e-5)


@pytest.mark.parametrize(
    ("name", "model"),
    [("halves", lt.ContrastiveClusters(4)), ("autoencoder", lt.ContrastiveNTM(4, hidden_size=4))],
)
def test_either_network_of_format_3_resumes_as_its_own_class(name, model, make_trainer):
    data, path, trainer = lt.TextDataModule(TABLE), MODELS_3 / f"{name}.ckpt", make_trainer(max_epochs=3)
    assert type(lt.TopicModel.load(path).model_) is type(model)
    trainer.fit(model, data, ckpt_path=path)
    assert trainer.optimizers[0].state[next(model.parameters())]["step"] == 3
    with pytest.raises(lt.InputError, match=f"holds a {type(model).__name__}, not a WLDA"):
        make_trainer().predict(lt.WLDA(4), data, ckpt_path=path)


def test_a_stored_model_with_embeddings_and_a_stored_projection_give_what_they_gave():
    expected = json.loads((FIXTURES / "format-2/expected.json").read_text())
    model = lt.Scholar.load_from_checkpoint(
        FIXTURES / "format-2/embeddings/model.ckpt", embeddings=theme_vectors
    )
    assert outputs(model)["numbers"] == pytest.approx(expected["embeddings"]["numbers"], abs=1e-5)
    hierarchy = lt.NeuralNCPD.load_from_checkpoint(FIXTURES / "format-2/NeuralNCPD.ckpt")
    assert hierarchy.project(DATED[:12].assign(desk="z")).flatten().tolist() == pytest.approx(
        expected["project"], abs=1e-5
    )


def test_a_stored_run_resumes(make_trainer):
    trainer = make_trainer(max_epochs=4)
    model = lt.ContrastiveNTM(4, hidden_size=4)
    trainer.fit(model, lt.TextDataModule(TABLE), ckpt_path=FIXTURES / "format-1/ContrastiveNTM.ckpt")
    assert trainer.optimizers[0].state[model.decoder.weight]["step"] == 4


def test_a_stored_corpus_opens_whole():
    stored, fresh = open_corpus(FIXTURES / "format-1/corpus"), lt.TextDataModule(TABLE).corpus
    assert stored.vocabulary == fresh.vocabulary
    np.testing.assert_array_equal(stored.counts.toarray(), fresh.counts.toarray())
    np.testing.assert_array_equal(stored.splits, fresh.splits)


def test_format_1_keeps_the_first_tokenizer_rules():
    model = lt.Scholar.load_from_checkpoint(FIXTURES / "format-1/Scholar.ckpt")
    assert model.tokenizer("COVID-19 IL-6") == ["covid", "il"]
