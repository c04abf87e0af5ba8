"""The scores that every topic model logs on held-out documents."""

from torch import Tensor, nn
from torchmetrics import MeanMetric

from lightning_topics.metrics.diversity import TopicDiversity
from lightning_topics.metrics.npmi import NPMI


class HeldOutScores(nn.Module):
    """NPMI in both protocols, diversity and the mean loss, over all processes' documents."""

    def __init__(self) -> None:
        super().__init__()
        self.npmi = NPMI()
        self.npmi_strict = NPMI(unseen=-1.0)
        self.diversity = TopicDiversity()
        self.loss = MeanMetric(nan_strategy="disable")

    def update(self, top_words: Tensor, counts: Tensor, losses: Tensor) -> None:
        """(topics, n) word indices, (documents, words) counts, (documents,) losses."""
        self.npmi.update(top_words, counts)
        self.npmi_strict.update(top_words, counts)
        self.diversity.update(top_words)
        self.loss.update(losses)

    def compute(self) -> dict[str, Tensor]:
        return {name: metric.compute() for name, metric in self.named_children()}  # type: ignore[operator]

    def reset(self) -> None:
        for metric in (self.npmi, self.npmi_strict, self.diversity, self.loss):
            metric.reset()
