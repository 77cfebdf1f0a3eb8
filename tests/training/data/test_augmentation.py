import numpy as np

from nerlib.text import tokenize
from nerlib.training.data.augmentation import augment_texts, hyphenate_name_pairs


def test_augmentation_changes_case_and_preserves_token_counts(sample_texts):
    texts = [*sample_texts, "Coim-\nbra ß"] * 20
    augmented = augment_texts(texts, np.random.default_rng(0))
    assert np.array_equal(augmented.text_offsets, tokenize(texts).text_offsets)
    assert {"LISBOA", "lisboa", "Lisboa"} <= set(augmented.words.to_pylist())


def test_only_pairs_of_long_names_with_one_label_are_hyphenated():
    texts = ["Rui Sá e Ana Luz", "Rui Sá e Vila Real", "Rui e Ana Luz - x"] * 200
    tags = np.tile([1, 2, 0, 1, 2, 1, 2, 0, 3, 4, 1, 0, 1, 2, 0, 0], 200)
    batch = tokenize(texts)
    word_ids, separators = batch.word_ids.copy(), batch.separators.copy()
    hyphenate_name_pairs(batch.words, word_ids, separators, tags, np.random.default_rng(0))
    changed = np.flatnonzero(word_ids != batch.word_ids)
    assert set(changed % 16) == {2}
    assert set(batch.words.take(word_ids[changed]).to_pylist()) == {"-"}
    assert not separators[[changed, changed + 1]].any()
