"""The input and output types of the normalizers."""

from typing import NamedTuple

# The matched text by capture name. Stored grammars use these names, so they cannot change.
Captures = dict[str, str]


class NormalizedValue(NamedTuple):
    """The value columns of one mention, which docs/values.md describes."""

    value: str | None = None
    unit: str | None = None
    gender: str | None = None
    number: str | None = None
    tempo_ref: str | None = None
    sentido: str | None = None
    val_delta: str | None = None
    val_norm: str | None = None

    def with_value(self, value: str | None) -> NormalizedValue:
        """Return a copy with another `value`."""
        return NormalizedValue(value, *self[1:])
