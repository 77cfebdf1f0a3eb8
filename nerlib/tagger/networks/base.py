"""The base class of the networks, and the tensor operations that they share."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from nerlib.tagger import crf
from nerlib.tagger.heads import Head, compute_column_slices
from nerlib.utils.arrays import Array, lengths_to_offsets


class SequenceTagger(nn.Module):
    """A network with named output `heads`, and CRF transitions for those that predict spans.

    A subclass sets `config` and `words`, and implements `forward`. The attribute names of all
    submodules are keys in the weights file.
    """

    config: Any  # a dataclass of layer sizes
    words: Any  # the word encoder, which embeds each distinct word once

    def __init__(self, heads: dict[str, Head]) -> None:
        super().__init__()
        self.heads = heads
        self.column_slices = compute_column_slices(heads)
        self.transitions = nn.ParameterDict(
            {name: torch.zeros(head.size, head.size) for name, head in heads.items() if head.spans}
        )

    def forward(
        self, embeddings: Tensor, word_ids: Array, token_features: Array, lengths: Array
    ) -> Tensor:
        """Compute the emissions of concatenated sentences.

        Args:
            embeddings: The output of `self.words` for the distinct words.
            word_ids: Each token's row in `embeddings`.
            token_features: Each token's categorical feature, as the subclass defines it.
            lengths: The number of tokens in each sentence.

        Returns:
            A row per token, with each head's tags in its `column_slices`.
        """
        raise NotImplementedError

    def get_arrays(self) -> dict[str, Array]:
        """Return the state dict as NumPy arrays, which share memory with tensors on the CPU."""
        return {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}

    def get_constrained_transitions(self, head: str) -> Array:
        """Return the learned transition scores of `head`, plus the IOB2 constraints."""
        learned = self.transitions[head].detach().cpu().numpy()
        return learned + crf.build_iob2_constraints(len(learned))


def create_bilstm(input_size: int, hidden_size: int) -> nn.ModuleList:
    """Return a forward and a backward LSTM, from `input_size` to `hidden_size`, for `run_bilstm`.

    They are separate because a bidirectional `nn.LSTM` would read padding in its backward pass.
    """
    return nn.ModuleList(nn.LSTM(input_size, hidden_size) for _ in range(2))


def run_bilstm(lstms: nn.ModuleList, inputs: Tensor, lengths: Array) -> list[Tensor]:
    """Return the forward and the backward states of `lstms`, with a row per row of `inputs`.

    `inputs` holds concatenated sequences of the given `lengths`.
    """
    sequence_ids = np.repeat(np.arange(len(lengths)), lengths)
    forward_steps = np.arange(len(inputs)) - lengths_to_offsets(lengths)[sequence_ids]
    backward_steps = lengths[sequence_ids] - 1 - forward_steps
    states = []
    for lstm, steps in zip(lstms, (forward_steps, backward_steps), strict=True):
        padded_rows = to_index_tensor(steps * len(lengths) + sequence_ids, inputs.device)
        padded = inputs.new_zeros(lengths.max() * len(lengths), inputs.shape[1])
        padded = padded.index_copy(0, padded_rows, inputs).unflatten(0, (-1, len(lengths)))
        states.append(lstm(padded)[0].flatten(0, 1).index_select(0, padded_rows))
    return states


def to_index_tensor(array: Array, device: torch.device | str) -> Tensor:
    """Return `array` as an int64 tensor on `device`, without synchronizing."""
    return torch.from_numpy(array).to(device, non_blocking=True).long()
