import pickle
import random

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from lightning_topics import TextDataModule, TopicModel
from tests.corpora import WORDS, planted_counts, planted_texts, recovers_themes
from tests.oracles import npmi_by_sets


@parametrize_with_checks([TopicModel(2, max_epochs=1, random_state=0)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_defaults_recover_topics_from_raw_text_and_survive_pickling():
    model = pickle.loads(pickle.dumps(TopicModel(4, random_state=0).fit(planted_texts())))
    assert recovers_themes(model.top_words(10))
    assert (
        model.transform(["apple", "plum", "wolf"])
        .argmax(1)
        .tolist()
        .count(model.transform(["pear"]).argmax())
        == 2
    )


def test_fitted_attributes_agree_with_top_words():
    counts = pd.DataFrame(planted_counts().toarray(), columns=WORDS)
    model = TopicModel(4, max_epochs=2, random_state=0).fit(counts)
    order = np.argsort(-model.components_, axis=1, kind="stable")
    assert model.components_.min() >= 0
    assert np.array(WORDS)[order].tolist() == model.top_words(40)
    np.testing.assert_allclose(model.topic_word_.sum(1), 1)
    assert list(model.get_feature_names_out()) == [f"topicmodel{topic}" for topic in range(4)]
    assert model.score(counts[:30]) == pytest.approx(
        npmi_by_sets(order[:, :10], counts[:30].to_numpy()).mean()
    )


def test_it_works_in_a_pipeline_and_a_grid_search():
    texts, labels = planted_texts(), np.arange(160) % 4
    pipeline = make_pipeline(
        CountVectorizer(), TopicModel(max_epochs=3, random_state=0), LogisticRegression()
    )
    search = GridSearchCV(pipeline, {"topicmodel__n_components": [1, 4]}, cv=2).fit(texts, labels)
    assert search.best_params_ == {"topicmodel__n_components": 4}
    assert search.best_score_ > 0.95


@pytest.mark.parametrize("random_state", [None, 0])
def test_it_is_quiet_and_leaves_no_trace(tmp_path, monkeypatch, capfd, recwarn, random_state):
    def states():
        return random.getstate(), pickle.dumps(np.random.get_state()), torch.get_rng_state().tolist()  # noqa: NPY002

    monkeypatch.chdir(tmp_path)
    before = states()
    TopicModel(4, max_epochs=1, random_state=random_state).fit_transform(planted_texts())
    assert states() == before
    assert (list(tmp_path.iterdir()), tuple(capfd.readouterr()), list(recwarn)) == ([], ("", ""), [])


def test_a_model_of_unnamed_counts_refuses_text():
    with pytest.raises(ValueError, match="fitted on counts"):
        TopicModel(4, max_epochs=1).fit(planted_counts()).transform(["apple"])


def test_many_texts_in_memory_are_not_cached_on_disk():
    assert not TextDataModule(["word"] * 300_000).is_large()
