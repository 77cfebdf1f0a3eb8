import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nerlib.tagger.inference.plan import InferencePlan
from nerlib.text import Spans, tokenize

BATCH = tokenize(["Um dia a Ana foi de Faro a Braga de comboio. Voltou. E o Rui ficou em Faro."])
TOKEN_INDICES = np.arange(len(BATCH))


@given(st.sets(st.sampled_from(TOKEN_INDICES.tolist()), min_size=1), st.integers(0, 12))
def test_each_direction_reads_windows_and_their_context_once(scored_tokens, context):
    starts = np.array(sorted(scored_tokens))
    windows = Spans(starts, starts + 1, np.zeros_like(starts))
    plan = InferencePlan.from_windows(BATCH, windows, context, TOKEN_INDICES)
    tokens, sentences = plan.token_features, BATCH.get_sentence_indices(TOKEN_INDICES)

    assert np.array_equal(plan.batch_word_ids[plan.word_ids], BATCH.word_ids[tokens])
    assert np.array_equal(tokens[plan.output_rows.argsort()[: plan.output_count]], starts)
    for first_indices, lengths, stride in plan.directions:
        sequences = [
            tokens[first + stride * np.arange(length)]
            for first, length in zip(first_indices, lengths, strict=True)
        ]
        expected = {
            token
            for start in starts
            for token in TOKEN_INDICES[sentences == sentences[start]]
            if 0 <= stride * (start - token) <= context
        }
        assert sorted(np.concatenate(sequences)) == sorted(expected)
        assert all((np.diff(sequence) == stride).all() for sequence in sequences)
        assert all(len({*sentences[sequence]}) == 1 for sequence in sequences)
        assert (np.diff(lengths) <= 0).all()
