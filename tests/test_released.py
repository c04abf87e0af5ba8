"""What earlier releases stored still opens, and what programs call is still there."""

import inspect
import io
import json
import re
import shutil
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lightning_topics as lt
from lightning_topics.analysis import evaluation
from lightning_topics.cli.main import main
from lightning_topics.text.store import open_corpus
from tests.corpora import planted_texts, theme_vectors

FIXTURES = Path(__file__).parent / "fixtures"
TABLE = pd.DataFrame(
    {"text": planted_texts(24), "theme": list("abcd") * 6, "year": range(24), "desk": ["x", "y"] * 12}
)
DATED = TABLE.assign(year=2000 + TABLE["year"] // 6)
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


def signatures():
    """The arguments of each public function, constructor and method that this package defines."""
    found = {f"evaluation.{name}": value for name, value in vars(evaluation).items() if name[0] != "_"}
    for name in lt.__all__:
        public = found[name] = getattr(lt, name)
        if isinstance(public, type):
            members = [member for member in dir(public) if member[0] != "_"]
            found |= {f"{name}.{member}": getattr(public, member) for member in members}
    own = {
        name: value
        for name, value in found.items()
        if isinstance(value, property) or getattr(value, "__module__", "").startswith("lightning_topics")
    }
    result = {}
    for name, value in own.items():
        parameters = inspect.signature(value).parameters.values() if callable(value) else ()
        result[name] = {
            "positions": [one.name for one in parameters if one.kind is one.POSITIONAL_OR_KEYWORD],
            "keywords": [
                one.name for one in parameters if one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY)
            ],
        }
    return result


def flags(command):
    """Those in a subcommand's help, less the dotted ones, which are a class's arguments."""
    with redirect_stdout(io.StringIO()) as printed, pytest.raises(SystemExit):
        main([command, "--help"])
    return sorted(set(re.findall(r"(?m)^  (?:-\w[^,\n]*, )?(--\w+)(?![\w.])", printed.getvalue())))


@pytest.mark.parametrize(
    "path", sorted(FIXTURES.glob("format-*/*.ckpt")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_stored_checkpoint_gives_what_it_gave(path):
    expected = json.loads((path.parent / "expected.json").read_text())[path.stem]
    found = outputs(getattr(lt, path.stem).load_from_checkpoint(path))
    assert found["words"] == expected["words"]
    assert found["numbers"] == pytest.approx(expected["numbers"], abs=1e-5)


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


def test_a_stored_exploration_tags_new_rows_as_it_did(tmp_path):
    stored = FIXTURES / "format-2/exploration"
    lt.apply(stored, NEW, out=tmp_path / "tagged.csv", progress=False)
    expected = pd.read_csv(stored / "tagged.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "tagged.csv")[expected.columns], expected, atol=1e-5)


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


def pinned(name):
    """The items of each release's pin of this name."""
    return [item for path in sorted(FIXTURES.rglob(name)) for item in json.loads(path.read_text()).items()]


def test_no_public_name_or_argument_has_gone():
    current = interface()
    for name, arguments in pinned("interface.json"):
        assert [argument for argument in current[name] if argument in arguments] == arguments


def test_no_public_method_has_gone_and_no_position_has_changed():
    current = signatures()
    for name, stored in pinned("signatures.json"):
        assert current[name]["positions"][: len(stored["positions"])] == stored["positions"], name
        assert set(stored["keywords"]) <= set(current[name]["keywords"]), name


@pytest.mark.parametrize(("command", "stored"), pinned("flags.json"))
def test_no_flag_has_gone(command, stored):
    assert set(stored) <= set(flags(command))


@pytest.mark.parametrize(
    "stored", sorted(FIXTURES.glob("format-*/exploration")), ids=lambda path: path.parent.name
)
def test_a_stored_exploration_gives_the_tables_that_it_gave(stored, tmp_path):
    for name in ("run.zip", "edits.yaml"):
        shutil.copy(stored / name, tmp_path)
    lt.rebuild_report(tmp_path)
    for name in ("topics.csv", "effects.csv"):
        expected = pd.read_csv(stored / name)
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / name)[expected.columns], expected, atol=1e-6)
