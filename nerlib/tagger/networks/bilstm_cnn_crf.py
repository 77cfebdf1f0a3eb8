"""The network of the shipped models: a BiLSTM-CNN-CRF with several heads on a shared encoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from nerlib.tagger.heads import Head
from nerlib.tagger.networks.base import SequenceTagger, create_bilstm, run_bilstm, to_index_tensor
from nerlib.tagger.networks.features import BUCKET_COUNT, TRAIT_COUNT, WordFeatures
from nerlib.tagger.weights import BATCH_NORM_EPSILON, BYTE_KERNEL_SIZE, VECTOR_SCALE, NetworkConfig
from nerlib.text.tokenizer import Separator
from nerlib.utils.arrays import Array


class WordEncoder(nn.Module):
    """Context-free word embeddings. They end in tanh, so one fixed scale quantizes them to int8."""

    vectors: Tensor

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.register_buffer("vectors", torch.zeros(config.vector_rows, config.vector).char())
        self.bytes = nn.Embedding(256, config.byte)
        self.filters = nn.Linear(BYTE_KERNEL_SIZE * config.byte, config.filters)
        self.buckets = nn.Embedding(BUCKET_COUNT, config.bucket)
        self.traits = nn.Embedding(TRAIT_COUNT, config.trait)
        nn.init.normal_(self.buckets.weight, std=0.02)
        nn.init.normal_(self.traits.weight, std=0.3)
        self.mix = nn.Sequential(
            nn.Linear(config.word_input, config.word_hidden),
            nn.ReLU(),
            nn.Linear(config.word_hidden, config.word),
            # Prevents tanh from saturating early in training.
            nn.BatchNorm1d(config.word, BATCH_NORM_EPSILON),
            nn.Tanh(),
        )

    def forward(self, features: WordFeatures) -> Tensor:
        """Return an embedding for each row of `features`."""
        spelling, buckets, vector_rows, traits = (
            torch.from_numpy(column).to(self.device) for column in features
        )
        # A convolution written as a matmul, which is several times faster on such short inputs.
        byte_windows = self.bytes(spelling.unfold(1, BYTE_KERNEL_SIZE, 1)).flatten(2)
        embeddings = [
            functional.embedding(vector_rows, self.vectors).flatten(1) / VECTOR_SCALE,
            self.filters(byte_windows).amax(1).float(),
            self.buckets(buckets).sum(1),
            self.traits(traits).sum(1),
        ]
        return self.mix(torch.cat(embeddings, 1))

    @property
    def device(self) -> torch.device:
        return self.vectors.device


class BiLstmCnnCrf(SequenceTagger):
    """A `SequenceTagger` whose token feature is the separator before the token."""

    def __init__(self, config: NetworkConfig, heads: dict[str, Head], dropout: float = 0.0) -> None:
        super().__init__(heads)
        self.config = config
        self.words = WordEncoder(config)
        self.lstms = create_bilstm(config.word + len(Separator), config.lstm)
        self.hidden = nn.Linear(2 * config.lstm, config.hidden)
        self.output = nn.Linear(config.hidden, sum(head.size for head in heads.values()))
        self.dropout = nn.Dropout(dropout)

    def forward(
        self, embeddings: Tensor, word_ids: Array, token_features: Array, lengths: Array
    ) -> Tensor:
        device = embeddings.device
        separators = functional.one_hot(to_index_tensor(token_features, device), len(Separator))
        tokens = self.dropout(embeddings.index_select(0, to_index_tensor(word_ids, device)))
        inputs = torch.cat([tokens, separators.to(embeddings.dtype)], 1)
        states = torch.cat(run_bilstm(self.lstms, inputs, lengths), 1)
        return self.output(self.hidden(self.dropout(states)).tanh()).float()
