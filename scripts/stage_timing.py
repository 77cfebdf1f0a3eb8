"""Profiles the pipeline by stage, and measures the CPU's peak int8 throughput."""

import timeit
from collections import Counter
from contextlib import ExitStack
from time import perf_counter
from typing import Any
from unittest import mock

import numpy as np
from workloads import PUBLISHED, Calls, count_words

import nerlib
from nerlib.pipeline import pipeline as pipeline_module
from nerlib.pipeline.recognizers import BaseRecognizer
from nerlib.pipeline.resolver import EntityResolver
from nerlib.rules.expressions import ExpressionRecognizer
from nerlib.rules.pampo import Pampo
from nerlib.tagger.inference.cpu import CpuEngine
from nerlib.tagger.inference.matmul import PackedMatrix
from nerlib.tagger.tagger import Tagger

_STAGES = {
    "the rest": (pipeline_module.Pipeline, "tag"),
    "tokens and sentences": (pipeline_module, "tokenize"),
    "PAMPO's candidates": (Pampo, "find_candidates"),
    "encoding words": (Tagger, "compute_emissions"),
    "LSTMs and heads": (CpuEngine, "__call__"),
    "CRF and conventions": (BaseRecognizer, "_predict_batch"),
    "grouping names": (EntityResolver, "resolve"),
    "rules for values": (ExpressionRecognizer, "find_mentions"),
}
_PEAK_MATRIX_SIZE = 1024


def print_stage_times(warm_up: Calls, calls: Calls, model: str) -> None:
    """Tag `warm_up` and then `calls` with `model`, and print each stage's share of the latter."""
    pipeline = nerlib.load(model, device="cpu")
    pipeline.tag(warm_up[0], PUBLISHED)
    seconds, stage_stack = Counter[str](), [""]

    def add_timer(stage: str, function: Any) -> Any:
        def call_with_timer(*arguments: Any, **keywords: Any) -> Any:
            stage_stack.append(stage)
            start_time, result = perf_counter(), function(*arguments, **keywords)
            elapsed = perf_counter() - start_time
            seconds.update({stage_stack.pop(): elapsed})
            seconds.subtract({stage_stack[-1]: elapsed})  # a stage's time excludes nested stages
            return result

        return call_with_timer

    with ExitStack() as patches:
        for stage, (owner, name) in _STAGES.items():
            timed_function = add_timer(stage, getattr(owner, name))
            patches.enter_context(mock.patch.object(owner, name, timed_function))
        for texts in calls:
            pipeline.tag(texts, PUBLISHED)
    total_seconds = -seconds.pop("")
    print(f"{model}: {1e6 * total_seconds / count_words(calls):.2f} µs a word")
    for stage, elapsed in seconds.most_common():
        print(f"{stage:28}{elapsed / total_seconds:6.1%}")
    peak = _measure_peak_throughput()
    print(f"This core's int8 peak is {peak / 1e9:.0f} billion operations a second.")


def _measure_peak_throughput() -> float:
    """Return the operations per second of one large int8 matrix multiplication."""
    size = _PEAK_MATRIX_SIZE
    inputs = np.ones((size, size), np.uint8)
    matmul = PackedMatrix.from_int8(inputs).apply
    return 2 * size**3 / min(timeit.repeat(lambda: matmul(inputs), number=1, repeat=20))
