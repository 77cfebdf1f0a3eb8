from unittest import mock

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nerlib.tagger.inference import embedding_cache

keys = st.integers(0, 40) | st.integers(0, 2**64 - 1)


def embed_hashes(hashes):
    return hashes.view(np.int8).reshape(-1, 8)


@given(st.lists(st.lists(keys, max_size=12), max_size=8))
def test_full_cache_with_collisions_returns_each_keys_embedding(calls):
    with mock.patch.multiple(embedding_cache, _MAX_WORDS=8, _SLOT_COUNT=16):
        cache = embedding_cache.EmbeddingCache(8)
    for hashes in (np.array(call, np.uint64) for call in calls):
        expected = embed_hashes(hashes)
        assert np.array_equal(cache.get_embeddings(hashes, expected.__getitem__), expected)


def test_only_new_keys_are_embedded():
    cache, hashes = embedding_cache.EmbeddingCache(8), np.array([7, 0, 9], np.uint64)
    embed_missing = mock.Mock(side_effect=embed_hashes(hashes).__getitem__)
    cache.get_embeddings(hashes[:2], embed_missing)
    cache.get_embeddings(hashes, embed_missing)
    assert [call.args[0].tolist() for call in embed_missing.call_args_list] == [[0, 1], [2]]
