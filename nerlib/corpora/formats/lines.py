"""Line-numbered iteration over a file, and the parse error that reports a line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby

type NumberedLine = tuple[int, str]


class CorpusParseError(ValueError):
    """Invalid content at `line_number`, which counts from 1."""

    def __init__(self, line_number: int, reason: str) -> None:
        super().__init__(f"line {line_number}: {reason}")
        self.line_number, self.reason = line_number, reason


def enumerate_lines(content: str) -> Iterator[NumberedLine]:
    """Yield each line of `content` with its number."""
    # `str.splitlines` also splits at characters that a token may contain, such as U+2028.
    return enumerate(re.split(r"\r\n?|\n", content), 1)


def iterate_blocks(content: str) -> Iterator[list[NumberedLine]]:
    """Yield each group of consecutive non-blank lines of `content`."""
    groups = groupby(enumerate_lines(content), lambda line: bool(line[1].strip()))
    return (list(lines) for has_text, lines in groups if has_text)


@contextmanager
def translate_record_errors(line_number: int) -> Iterator[None]:
    """Raise the error that a malformed record causes as a `CorpusParseError` at `line_number`."""
    try:
        yield
    except KeyError as error:
        raise CorpusParseError(line_number, f"the record has no {error} field") from None
    except AttributeError:
        raise CorpusParseError(line_number, "a field of the record has the wrong type") from None
    except (TypeError, ValueError) as error:
        raise CorpusParseError(line_number, str(error)) from None
