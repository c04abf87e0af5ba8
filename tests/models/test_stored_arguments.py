from dataclasses import dataclass
from importlib import import_module
from pydoc import locate

import pytest

import lightning_topics as lt
from lightning_topics.models.stored_arguments import as_builtin, outside_classes, own_class, revived

# What the first release's checkpoints, docs and recipes name, below `lightning_topics.`.
FORMAT_1 = {
    "models.batm": "BATM",
    "models.contrastive_ntm": "ContrastiveNTM",
    "models.gaussian_ntm": "GaussianNTM",
    "models.hntf": "HNTF",
    "models.neural_ncpd": "NeuralNCPD",
    "models.neural_nmf": "NeuralNMF",
    "models.scholar": "Scholar",
    "models.standard_hncpd": "StandardHNCPD",
    "models.standard_hnmf": "StandardHNMF",
    "models.standard_ncpd": "StandardNCPD",
    "models.wlda": "WLDA",
    "nn.contrast": "NegativeOnly PairContrast PositiveOnly",
    "nn.distillation": "BAT",
    "nn.encoder": "CountInput TfIdfInput",
    "nn.importance": "IdfImportance PCAImportance SVDImportance TfIdfImportance TfImportance TopicImportance",
    "nn.initialisers": "AssociationStart RandomStart",
    "nn.samplers": "RandomDocumentSampler TopicSampler WordSampler ZeroSampler",
}
DOCUMENTED = {
    "analysis.evaluation": "align_topics forest_f1 intrusion_questions perplexity reference_npmi"
    " seed_p_value",
    "figures.hierarchy": "approximation_heatmaps factor_heatmaps parent_heatmaps",
    "functional.views": "View extreme_entries replaced",
    "models.topic_module": "TopicModule",
    "nn.initialisers": "Initialiser",
}


@dataclass(frozen=True)
class Own(lt.TfImportance):
    power: int = 2


@pytest.mark.parametrize("module", FORMAT_1)
def test_each_format_1_path_names_its_class(module):
    for name in FORMAT_1[module].split():
        path = f"lightning_topics.{module}.{name}"
        assert own_class(path, module.partition(".")[0]).__name__ == name
        assert locate(path).__name__ == name  # as a recipe's `class_path` is found


@pytest.mark.parametrize("module", DOCUMENTED)
def test_each_documented_path_imports(module):
    assert set(DOCUMENTED[module].split()) <= set(dir(import_module(f"lightning_topics.{module}")))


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
    assert revived({"class_path": path, "init_args": {}}) is None
