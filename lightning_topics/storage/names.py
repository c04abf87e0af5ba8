"""The registry of the classes that a checkpoint may name. Nothing else is ever imported for one.

A class is stored under its top-level name, such as `lightning_topics.WordSampler`, so its file may move. A
name that has been released stays here.
"""

import lightning_topics
from lightning_topics.errors import InputError

PACKAGE = "lightning_topics."

MODELS = frozenset(
    [
        "BATM",
        "ContrastiveClusters",
        "ContrastiveNTM",
        "GaussianNTM",
        "Scholar",
        "WLDA",
        "HNTF",
        "NeuralNCPD",
        "NeuralNMF",
        "StandardHNCPD",
        "StandardHNMF",
        "StandardNCPD",
    ]
)
VARIANTS = frozenset(
    [
        "AssociationStart",
        "RandomStart",
        "CountInput",
        "TfIdfInput",
        "CentreShares",
        "EncoderShares",
        "MixtureShares",
        "BAT",
        "BatchContrast",
        "HalfSampler",
        "SingularStart",
        "NegativeOnly",
        "PairContrast",
        "PositiveOnly",
        "NeighbourSampler",
        "RandomDocumentSampler",
        "TopicSampler",
        "WordSampler",
        "ZeroSampler",
        "IdfImportance",
        "PCAImportance",
        "SVDImportance",
        "TfIdfImportance",
        "TfImportance",
        "TopicImportance",
    ]
)
# A class that was split off another. The checkpoints of both open through the older name.
SPLIT_FROM = {"ContrastiveClusters": "ContrastiveNTM"}


def stored_name(cls: type) -> str:
    """The top-level name of a registered class, and the dotted path of any other."""
    if cls.__name__ in MODELS | VARIANTS and getattr(lightning_topics, cls.__name__) is cls:
        return PACKAGE + cls.__name__
    return f"{cls.__module__}.{cls.__qualname__}"


def own_class(name: str, among: frozenset[str]) -> type | None:
    """The class of a stored name, or None for a user's own. An unknown name in this package is an error."""
    if not name.startswith(PACKAGE):
        return None
    if name.removeprefix(PACKAGE) not in among:
        raise too_new(name)
    return getattr(lightning_topics, name.removeprefix(PACKAGE))


def too_new(what: str) -> InputError:
    return InputError(f"The checkpoint uses {what}, which this release lacks. Upgrade lightning-topics.")
