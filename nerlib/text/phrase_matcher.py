"""Longest-match search for a list of phrases, with a trie."""

from collections.abc import Iterable, Sequence

import numpy as np

from nerlib.text.spans import Spans
from nerlib.text.words import WordTable
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel

_ROOT_NODE, _NOT_FOUND = 0, -1


class PhraseMatcher:
    """A trie of `phrases`, stored as sorted edges with the key `node << 32 | word_id`."""

    def __init__(self, phrases: Iterable[Sequence[str]]) -> None:
        vocabulary: dict[str, int] = {}
        child_by_edge: dict[int, int] = {}
        phrase_id_by_node = {}
        for phrase_id, phrase in enumerate(phrases):
            node = _ROOT_NODE
            for word in phrase:
                edge = node << 32 | vocabulary.setdefault(word, len(vocabulary))
                node = child_by_edge.setdefault(edge, len(child_by_edge) + 1)
            phrase_id_by_node[node] = phrase_id
        self._vocabulary = WordTable(vocabulary, _NOT_FOUND)
        self._edges, self._children = (
            np.array(sorted(child_by_edge.items()), int).reshape(-1, 2).T.copy()
        )
        self._phrase_ids = np.full(len(child_by_edge) + 1, _NOT_FOUND)
        self._phrase_ids[[*phrase_id_by_node]] = [*phrase_id_by_node.values()]

    def find_matches(self, word_hashes: Array, word_ids: Array, boundary_mask: Array) -> Spans:
        """Find the leftmost-longest matches.

        Args:
            word_hashes: The fingerprints of the distinct tokens.
            word_ids: Each token's index in `word_hashes`.
            boundary_mask: True for each token that may start a match but not continue one.

        Returns:
            The matches, each labeled with the index of its phrase.
        """
        token_ids = self._vocabulary.get_values(word_hashes)[word_ids]
        return Spans(
            *_search_trie(token_ids, boundary_mask, self._edges, self._children, self._phrase_ids)
        )


@compile_kernel()
def _search_trie(
    token_ids: Array, boundary_mask: Array, edges: Array, children: Array, phrase_ids: Array
) -> tuple[Array, Array, Array]:
    matches = np.empty((3, len(token_ids)), np.int64)
    count = start = 0
    while start < len(token_ids):
        node, index, end, phrase_id = _ROOT_NODE, start, start + 1, _NOT_FOUND
        while (
            index < len(token_ids)
            and token_ids[index] != _NOT_FOUND
            and (index == start or not boundary_mask[index])
        ):
            edge = node << 32 | token_ids[index]
            edge_index = np.searchsorted(edges, edge)
            if edge_index == len(edges) or edges[edge_index] != edge:
                break
            node, index = children[edge_index], index + 1
            if phrase_ids[node] != _NOT_FOUND:
                end, phrase_id = index, phrase_ids[node]
        if phrase_id != _NOT_FOUND:
            matches[0, count], matches[1, count], matches[2, count] = start, end, phrase_id
            count += 1
        start = end
    return matches[0, :count], matches[1, :count], matches[2, :count]
