from dataclasses import dataclass

import pytest

import lightning_topics as lt
from lightning_topics.storage.arguments import as_builtin, outside_classes, revived
from lightning_topics.storage.names import MODELS, VARIANTS, own_class, stored_name


@dataclass(frozen=True)
class Own(lt.TfImportance):
    power: int = 2


@pytest.mark.parametrize("among", [MODELS, VARIANTS], ids=["models", "variants"])
def test_each_registered_name_gives_its_class_and_back(among):
    for name in among:
        assert stored_name(own_class(f"lightning_topics.{name}", among)) == f"lightning_topics.{name}"


@pytest.mark.parametrize(
    "value",
    [
        [lt.WordSampler(3, lt.SVDImportance(4)), lt.PairContrast(0.5)],
        [1, None, "a"],
        {"U.S. policy": ["a", "b"], "Free": None},
        {"class_path": "os.system", "init_args": ["words"]},
        {"class_path": ["lightning_topics.WordSampler"]},
    ],
)
def test_lists_of_variants_and_plain_dicts_come_back(value):
    stored = as_builtin(value)
    assert as_builtin(stored) == stored
    assert revived(stored) == value
    assert outside_classes(stored) == []


def test_own_variants_are_named_and_left_out():
    stored = as_builtin([Own(), lt.WordSampler(3, Own()), lt.PairContrast()])
    assert stored[0]["init_args"] == {"power": 2}
    assert outside_classes(stored) == [f"{__name__}.Own"] * 2
    assert revived(stored) == [lt.WordSampler(3), lt.PairContrast()]


@pytest.mark.parametrize(
    "path",
    ["lightning_topics.explore", "lightning_topics.TextDataModule", "lightning_topics.nn.encoder.Tensor"],
)
def test_nothing_but_a_variant_is_made(path):
    with pytest.raises(lt.InputError, match=path):
        revived({"class_path": path, "init_args": {}})
