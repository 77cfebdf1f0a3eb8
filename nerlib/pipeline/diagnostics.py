"""Measures a device's agreement with the CPU, and its throughput."""

import multiprocessing
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from threading import Barrier
from time import time

from nerlib.pipeline.pipeline import Pipeline

_KEY_COLUMNS = ["doc", "start_char", "end_char", "label"]
_LOAD_TIMEOUT_SECONDS = 600


def measure_agreement(texts: Sequence[str], model: str, device: str) -> float:
    """Return the Jaccard similarity of the mentions that `model` finds on `device` and on the CPU.

    Mentions of `texts` match if their spans and labels are equal. With no mentions, return 1.
    """
    expected = _collect_mention_keys(texts, model, "cpu")
    actual = _collect_mention_keys(texts, model, device)
    return len(expected & actual) / len(expected | actual) if expected or actual else 1.0


def measure_words_per_second(
    texts: Sequence[str], model: str, device: str, process_count: int
) -> float:
    """Return the total throughput of `process_count` processes that run `model` on `device`.

    Each process tags all of `texts`. Loading and warm-up are not timed.
    """
    context = multiprocessing.get_context("spawn")  # CUDA does not support fork
    with context.Manager() as manager, ProcessPoolExecutor(process_count, context) as pool:
        barrier = manager.Barrier(process_count, timeout=_LOAD_TIMEOUT_SECONDS)
        futures = [
            pool.submit(_time_tagging, texts, model, device, barrier) for _ in range(process_count)
        ]
        start_times, end_times = zip(*(future.result() for future in futures), strict=True)
    word_count = sum(len(text.split()) for text in texts)
    return process_count * word_count / (max(end_times) - min(start_times))


def _collect_mention_keys(texts: Sequence[str], model: str, device: str) -> set[tuple[object, ...]]:
    mentions = Pipeline.load(model, device).tag(texts).select(_KEY_COLUMNS)
    return set(zip(*mentions.to_pydict().values(), strict=True))


def _time_tagging(
    texts: Sequence[str], model: str, device: str, barrier: Barrier
) -> tuple[float, float]:
    """Warm up, wait at `barrier` for the other processes, and return the start and end times."""
    try:
        pipeline = Pipeline.load(model, device)
        if torch := sys.modules.get("torch"):  # only some devices and models load it
            torch.set_num_threads(1)
        pipeline.tag(texts[: len(texts) // 20 + 1])
    except BaseException:
        barrier.abort()
        raise
    barrier.wait()
    start_time = time()
    pipeline.tag(texts)
    return start_time, time()
