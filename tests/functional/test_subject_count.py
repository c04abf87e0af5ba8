import numpy as np
import pytest
import scipy.sparse as sp

from lightning_topics.functional.subject_count import count_subjects


@pytest.mark.parametrize(("subjects", "texts"), [(3, 150), (3, 1_200), (10, 600)])
def test_the_count_follows_the_subjects_and_not_the_texts(subjects, texts):
    rng, topics = np.random.default_rng(0), np.repeat(np.eye(subjects), 40, 1) / 40
    counts = sp.csr_matrix(rng.multinomial(14, topics[np.arange(texts) % subjects]), dtype=np.float32)
    assert count_subjects(counts, None) == subjects
    assert count_subjects(sp.vstack([counts] * 30, "csr"), None) == subjects


def test_much_repeated_texts_that_share_no_word_are_a_subject_each():
    assert count_subjects(sp.csr_matrix(np.tile(np.repeat(np.eye(9), 2, 1), (20, 1))), None) == 9
