"""Module paths that format-1 checkpoints and configs name, and where those modules are now."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

_MODELS = ("hntf", "neural_ncpd", "neural_nmf", "standard_hncpd", "standard_hnmf", "standard_ncpd")
_TENSORS = ("synthetic_tensor", "tensor", "text_tensor", "twitter_tensor")
_MOVED = {
    **{f"models.{name}": f"models.hierarchy.{name}" for name in _MODELS},
    **{f"data.{name}": f"data.hierarchy.{name}" for name in _TENSORS},
    "callbacks.hierarchy_tree": "callbacks.hierarchy.tree",
}
MOVED = {f"lightning_topics.{old}": f"lightning_topics.{new}" for old, new in _MOVED.items()}


class _Forwarder(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])


def install() -> None:
    """Let the old paths be imported."""
    sys.meta_path.append(_Forwarder())
