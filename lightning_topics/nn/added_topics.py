"""Topics that were added to a fitted model, for subjects that came later."""

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from torch import Tensor, nn

from lightning_topics.functional.documents import Documents
from lightning_topics.functional.mixture import Measurement
from lightning_topics.functional.word_statistics import damped


class AddedTopics(nn.Module):
    """Each is a logistic regression that takes its documents whole. Any other keeps the shares that it had,
    so the earlier topics keep their meaning.

    Attributes:
        new_words: how many words at the vocabulary's end the model itself does not know.
    """

    idf: Tensor  # (words, topics); 0 for a word that came after the topic
    coefficients: Tensor  # (words, topics)
    directions: Tensor  # (width, topics) coefficients of the pretrained vectors
    bias: Tensor
    weights: Tensor  # (words, topics) log ratios to `background`, for the lists of words
    background: Tensor  # (words, topics) log frequencies

    def __init__(self, topics: int, new_words: int, num_words: int, width: int) -> None:
        super().__init__()
        self.new_words = new_words
        for name in ("idf", "coefficients", "weights"):
            self.register_buffer(name, torch.zeros(num_words, topics))
        self.register_buffer("background", torch.full((num_words, topics), -50.0))
        self.register_buffer("directions", torch.zeros(width, topics))
        self.register_buffer("bias", torch.zeros(topics))

    def forward(self, documents: Documents, found: Measurement) -> Measurement:
        sums, values = documents.word_sums, documents.counts.to(self.bias.dtype).log1p()
        lengths = sums(self.idf.square(), values.square()).sqrt().clamp_min(1e-9)
        odds, read = self.bias + sums(self.idf * self.coefficients, values) / lengths, lengths > 1e-9
        if len(self.directions):
            odds = odds + F.normalize(documents.inputs["vectors"].to(odds.dtype)) @ self.directions
            read = read | documents.inputs["vectors"].any(1, keepdim=True)
        best, topic = odds.masked_fill(~read, -1).max(1)
        taken = best > 0
        own = F.one_hot(topic, len(self.bias)) * taken[:, None]
        return Measurement(torch.cat([found.shares * ~taken[:, None], own], 1), found.placed | taken)

    def keep(self, earlier: "AddedTopics") -> None:
        """Take its topics as the first ones."""
        for name, values in earlier.named_buffers():
            self.get_buffer(name)[tuple(map(slice, values.shape))] = values

    def fit(
        self,
        topic: int,
        counts: sp.csr_matrix,
        vectors: np.ndarray | None,
        members: np.ndarray,
        new: np.ndarray,
    ) -> None:
        """From old and `new` rows together, of which the positions `members` are the topic's."""
        spread, chosen = counts.getnnz(axis=0), np.isin(np.arange(counts.shape[0]), members)
        idf = (np.log((1 + len(chosen)) / (1 + spread)) + 1) * (spread > 0)
        features = normalize(counts.log1p().multiply(idf).tocsr())
        if vectors is not None:
            features = sp.hstack([features, normalize(vectors)], format="csr")
        regression = LogisticRegression(class_weight="balanced", max_iter=300).fit(features, chosen)
        # The border goes where the rows inside it are still more often new than chance would have them, and
        # never past the regression's own: a streak of new rows on an old subject is no evidence.
        odds = regression.decision_function(features)
        order = np.argsort(-odds, kind="stable")
        inside = (new[order] - (1 + new.mean()) / 2).cumsum().argmax()
        inside = min(inside, max((odds > 0).sum() - 1, 0))
        border = max(odds[order[inside : inside + 2]].mean(), 0)

        totals = np.ravel(damped(counts).sum(0)) + 0.01
        background = totals / totals.sum()
        own = np.ravel(damped(counts[order[: inside + 1]]).sum(0)) + 0.1 * len(totals) * background
        words, directions = np.split(regression.coef_[0], [counts.shape[1]])
        fitted = {
            "idf": idf,
            "coefficients": words,
            "directions": directions,
            "bias": regression.intercept_[0] - border,
            "weights": np.log(own / own.sum() / background),
            "background": np.log(background),
        }
        for name, values in fitted.items():
            self.get_buffer(name)[..., topic] = torch.tensor(values, dtype=torch.float32)
