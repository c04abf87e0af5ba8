"""A warning about topics that are made of some language's function words."""

import warnings
from collections.abc import Sequence

from lightning.pytorch import Callback, LightningModule, Trainer

from lightning_topics.callbacks.topic_table import Topical
from lightning_topics.data.raw_text import RawTextDataModule
from lightning_topics.text.words.stop_words import function_word_advice
from lightning_topics.text.words.tokenizer import Tokenizer


class FunctionWordWarning(UserWarning):
    """The texts seem to be in another language than the stop words."""


def warn_of_function_words(words: Sequence[str], tokenizer: object) -> None:
    """`words` lead the fitted topics. A user's own tokenizer has no stop words to blame."""
    if type(tokenizer) is Tokenizer and (advice := function_word_advice(words, tokenizer.language)):
        warnings.warn(advice, FunctionWordWarning, stacklevel=1)


class FunctionWordCheck(Callback):
    """Warns after a fit to texts. Topic models add it by themselves."""

    def on_fit_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        data = getattr(trainer, "datamodule", None)
        if trainer.is_global_zero and isinstance(data, RawTextDataModule) and isinstance(pl_module, Topical):
            words = [word for topic in pl_module.top_words(10) for word in topic]
            warn_of_function_words(words, data.tokenizer)
