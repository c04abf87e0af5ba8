"""What earlier releases stored still opens, and what programs call is still there."""

import inspect
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lightning_topics as lt
from lightning_topics.text.store import open_corpus
from tests.corpora import planted_texts

FIXTURES = Path(__file__).parent / "fixtures"
TABLE = pd.DataFrame(
    {"text": planted_texts(24), "theme": list("abcd") * 6, "year": range(24), "desk": ["x", "y"] * 12}
)
NEW = pd.DataFrame(
    {"text": ["Apple, pear", "wolf and river", ""], "year": [1, 20, None], "desk": ["x", "y", "x"]}
)


def outputs(model):
    if hasattr(model, "transform"):
        return {"words": model.top_words(3), "numbers": model.transform(NEW).flatten().tolist()}
    numbers = [*model.relative_errors(), *model.reconstruct(1)[0, 0].tolist()]
    return {"words": [model.mode_names, model.mode_labels], "numbers": numbers}


def interface():
    """Each public name's arguments, with those that it passes on to its bases."""

    def arguments(public):
        functions = (
            [vars(base).get("__init__") for base in public.__mro__] if isinstance(public, type) else [public]
        )
        names = {}
        for function in filter(inspect.isfunction, functions):
            parameters = inspect.signature(function).parameters.values()
            names |= {
                one.name: None for one in parameters if one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL)
            }
            if not any(one.kind is one.VAR_KEYWORD for one in parameters):
                break
        return [name for name in names if name != "self"]

    return {name: arguments(getattr(lt, name)) for name in lt.__all__}


@pytest.mark.parametrize(
    "path", sorted(FIXTURES.glob("format-*/*.ckpt")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_stored_checkpoint_gives_what_it_gave(path):
    expected = json.loads((path.parent / "expected.json").read_text())[path.stem]
    found = outputs(getattr(lt, path.stem).load_from_checkpoint(path))
    assert found["words"] == expected["words"]
    assert found["numbers"] == pytest.approx(expected["numbers"], abs=1e-5)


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


def test_no_public_name_or_argument_has_gone():
    current = interface()
    for name, arguments in json.loads((FIXTURES / "interface.json").read_text()).items():
        assert [argument for argument in current[name] if argument in arguments] == arguments
