"""Ways to infer a document's shares: by a mixture that is fitted after the network, or by the network."""

from dataclasses import dataclass
from typing import ClassVar

from lightning_topics.nn.centre_layer import CentreLayer
from lightning_topics.nn.mixture_layer import MixtureLayer
from lightning_topics.nn.parts import Part
from lightning_topics.nn.share_layer import ShareLayer


class Shares(Part):
    """A way to infer shares. Its `document_inputs` reach every batch, also those of `transform`."""

    none_rule: ClassVar[str] = ""  # when a document has no topic, in a report's words

    def build(self, num_topics: int, num_words: int, width: int, entries: int, metadata: bool) -> ShareLayer:
        """For vectors of this `width`, a codebook of this many `entries`, and metadata or none."""
        raise NotImplementedError


@dataclass(frozen=True)
class EncoderShares(Shares):
    """The encoder's proportions, as in the papers. They give each topic about 1/K of the corpus."""

    def build(self, num_topics: int, num_words: int, width: int, entries: int, metadata: bool) -> ShareLayer:
        return ShareLayer()


@dataclass(frozen=True)
class MixtureShares(Shares):
    """Shares under a mixture with topics of unequal sizes, which starts from the network's grouping."""

    none_rule: ClassVar[str] = (
        "A document has no topic if it has no known word, if the corpus as a whole explains its words better "
        "than any topic does, or if its likeliest topic is both less likely than 40% and less likely than in "
        "97% of the training documents. With embeddings, it has none if its vector is far from every topic's."
    )

    def build(self, num_topics: int, num_words: int, width: int, entries: int, metadata: bool) -> ShareLayer:
        return MixtureLayer(num_topics, num_words, width, entries, metadata)


@dataclass(frozen=True)
class CentreShares(Shares):
    """Each document goes whole to the nearest topic, or to none. It suits the clauses of reviews."""

    none_rule: ClassVar[str] = (
        "Each clause was given its nearest topic, or none if it was far from all of them. A document has no "
        "topic if none of its clauses has one."
    )

    def build(self, num_topics: int, num_words: int, width: int, entries: int, metadata: bool) -> ShareLayer:
        return CentreLayer(num_topics, num_words, width, entries)
