"""Topic models as PyTorch Lightning modules.

Each name is imported on first use, so that `import lightning_topics.text` does not load Lightning.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_MODULES = {
    "ContrastiveNTM": "models.contrastive_ntm",
    "Scholar": "models.scholar",
    "GaussianNTM": "models.gaussian_ntm",
    "WLDA": "models.wlda",
    "BATM": "models.batm",
    "TopicModel": "estimator",
    "NeuralNCPD": "models.neural_ncpd",
    "StandardNCPD": "models.standard_ncpd",
    "StandardHNCPD": "models.standard_hncpd",
    "HNTF": "models.hntf",
    "NeuralNMF": "models.neural_nmf",
    "StandardHNMF": "models.standard_hnmf",
    "TextDataModule": "data.text",
    "BagOfWordsDataModule": "data.bag_of_words",
    "TwentyNewsgroupsDataModule": "data.corpora",
    "IMDbDataModule": "data.corpora",
    "WikiTextDataModule": "data.corpora",
    "StateOfTheUnionDataModule": "data.corpora",
    "TensorDataModule": "data.tensor",
    "SyntheticTensorDataModule": "data.synthetic_tensor",
    "TextTensorDataModule": "data.text_tensor",
    "TwitterTensorDataModule": "data.twitter_tensor",
    "BetaWarmStart": "callbacks.beta",
    "ConstantBeta": "callbacks.beta",
    "AutomaticBudget": "callbacks.budget",
    "TopicTable": "callbacks.topic_table",
    "HierarchyTree": "callbacks.hierarchy_tree",
    "NPMI": "metrics.npmi",
    "TopicDiversity": "metrics.diversity",
    "Tokenizer": "text.tokenizer",
    "explore": "report.explore",
    "rebuild_report": "report.explore",
    "ViewSampler": "nn.samplers",
    "WordSampler": "nn.samplers",
    "ZeroSampler": "nn.samplers",
    "TopicSampler": "nn.samplers",
    "RandomDocumentSampler": "nn.samplers",
    "Importance": "nn.importance",
    "TfIdfImportance": "nn.importance",
    "TfImportance": "nn.importance",
    "IdfImportance": "nn.importance",
    "SVDImportance": "nn.importance",
    "PCAImportance": "nn.importance",
    "PositiveOnly": "nn.contrast",
    "NegativeOnly": "nn.contrast",
    "BAT": "nn.distillation",
    "Contrast": "nn.contrast",
    "PairContrast": "nn.contrast",
    "CountInput": "nn.encoder",
    "TfIdfInput": "nn.encoder",
    "AssociationStart": "nn.initialisers",
    "RandomStart": "nn.initialisers",
}

__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
