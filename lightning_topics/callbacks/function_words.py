"""A warning about topics that are made of some language's function words."""

import warnings

from lightning.pytorch import Callback, LightningModule, Trainer

from lightning_topics.callbacks.topic_table import Topical
from lightning_topics.data.raw_text import RawTextDataModule
from lightning_topics.hierarchy.callbacks.tree import HasHierarchy
from lightning_topics.hierarchy.data.text_tensor import TextTensorDataModule
from lightning_topics.text.stop_words import function_word_advice
from lightning_topics.text.tokenizer import Tokenizer


class FunctionWordWarning(UserWarning):
    """The texts seem to be in another language than the stop words."""


class FunctionWordCheck(Callback):
    """Warns after a fit to texts that the built-in tokenizer split. Models add it by themselves."""

    def on_fit_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        data = getattr(trainer, "datamodule", None)
        if not (trainer.is_global_zero and isinstance(data, RawTextDataModule | TextTensorDataModule)):
            return
        if type(data.tokenizer) is not Tokenizer:
            return
        words = []
        if isinstance(pl_module, Topical):
            words = [word for topic in pl_module.top_words(10) for word in topic]
        elif isinstance(pl_module, HasHierarchy):
            words = list(pl_module.tables().top(0, "word")["label"])
        if advice := function_word_advice(words, data.tokenizer.language):
            warnings.warn(advice, FunctionWordWarning, stacklevel=1)
