"""Compares each interface of nerlib with spaCy. docs/performance.md describes the method.

python scripts/benchmark.py library|stages|shell|udf|jobs PATH...
python scripts/benchmark.py hostile
"""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Annotated
from unittest import mock

import typer
from workloads import PUBLISHED, Calls, build_workloads, count_words, take_words
lazy import pyarrow as pa
lazy from job_timing import JOBS_DIRECTORY, TAG_CORPUS_SCRIPT, time_job
lazy from pyspark.sql import Column
lazy from spacy_job import load_peer
lazy from stage_timing import print_stage_times

import nerlib
lazy from nerlib.pipeline.pipeline import Pipeline
lazy from nerlib.spark import register, tag
lazy from nerlib.spark.session import start_session

SCRIPTS_DIRECTORY = Path(__file__).parent
PEER_BATCH_SIZES = (4, 16, 64, 256)
PEER_WORDS, TUNING_WORDS = 60_000, 10_000
ADVERSARIAL_PATTERNS = (
    *("9", "1.", "1a", "I", "1 ", "000 ", "1-", "1/1/", "1:", "1, ", "R$ ", "mil e ", "um milhão "),
    *("vinte e um vírgula ", "de 1 a ", "1 de maio de ", "próximo dia 31 ", "Rua Sol, 1, ", "www."),
)

ModelNames = Annotated[str, typer.Option(metavar="A,B")]

app = typer.Typer(add_completion=False)


@app.command("library")
def benchmark_library(
    paths: list[str],
    models: ModelNames = "standard,harem,harem2,pampo",
    articles: int = 2500,
    repeats: Annotated[int, typer.Option(min=1, help="Report the best of this many runs.")] = 3,
    avx2: Annotated[bool, typer.Option(help="Emulate a CPU with AVX2 alone.")] = False,
) -> None:
    """Time tagging of raw strings on one core, with a new process for each measurement."""
    if avx2:  # numba reads these in the new processes
        os.environ.update(NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES="+avx2,+fma")
    workloads = build_workloads(paths, articles)
    warm_up = workloads.pop("warm-up")
    print(f"{'words a second':14}{'spaCy':>9}", *(f"{model:>16}" for model in models.split(",")))
    for name, calls in workloads.items():
        # The runs alternate, because a shared machine's speed drifts.
        runs = [
            [run_in_new_process(measure_peer_speed, warm_up, take_words(calls, PEER_WORDS))]
            + [
                run_in_new_process(measure_library_speed, warm_up, calls, model)
                for model in models.split(",")
            ]
            for _ in range(repeats)
        ]
        peer_speed, *speeds = map(max, zip(*runs, strict=True))
        cells = (f"{speed:9,.0f} {speed / peer_speed:5.1f}x" for speed in speeds)
        print(f"{name:14}{peer_speed:9,.0f}", *cells, flush=True)


@app.command("stages")
def benchmark_stages(paths: list[str], model: str = "standard", articles: int = 2500) -> None:
    """Print the fraction of the time that each pipeline stage takes."""
    workloads = build_workloads(paths, articles)
    print_stage_times(workloads["warm-up"], workloads["articles"], model)


@app.command("shell")
def benchmark_shell(
    paths: list[str], models: ModelNames = "standard", articles: int = 2500
) -> None:
    """Time `nerlib tag`, including start-up and output."""
    workloads = build_workloads(paths, articles)
    load_spacy = "import spacy; spacy.load('pt_core_news_md')"
    print(f"loading spaCy {time_command(3, sys.executable, '-c', load_spacy):.2f} s")
    print(f"nerlib --help {time_command(3, 'nerlib', '--help'):.2f} s")
    with tempfile.TemporaryDirectory() as directory:
        for model in models.split(","):
            command = "nerlib", "tag", "--model", model
            print(f"{model}, sentence {time_command(3, *command, *workloads['sentence'][0]):.2f} s")
            for name in ("headlines", "articles", "book"):
                seconds = time_command(
                    1, *command, write_jsonl(workloads[name][0], Path(directory, name))
                )
                print(f"{model}, {name} {seconds:.2f} s, {count_words(workloads[name]):,} words")


@app.command("udf")
def benchmark_udf(paths: list[str], models: ModelNames = "standard", articles: int = 2500) -> None:
    """Compare the UDF and the SQL function with the library, with the JVM on the same core."""
    workloads = build_workloads(paths, articles)
    pin_to_one_core()
    with mock.patch.dict(os.environ, PYSPARK_SUBMIT_ARGS="--master local[1] pyspark-shell"):
        spark = start_session()

    def time_column(texts: list[str], column: Column | str) -> float:
        frame = spark.createDataFrame(pa.table({"text": texts})).coalesce(1).localCheckpoint()
        start_time = time.perf_counter()
        tagged = frame.selectExpr(column) if isinstance(column, str) else frame.select(column)
        tagged.write.format("noop").mode("overwrite").save()
        return time.perf_counter() - start_time

    for model in models.split(","):
        register(spark, model=model)
        columns: dict[str, Column | str] = {"UDF": tag("text", model), "SQL": "inline(ner(text))"}
        # Warm up the JIT compiler and the worker's embedding cache, as in a long job.
        for column in columns.values():
            time_column(workloads["articles"][0], column)
        for name in ("sentence", "headlines", "book", "articles"):
            calls = workloads[name][:1]
            library_speed = run_in_new_process(
                measure_library_speed, workloads["articles"], calls, model
            )
            speeds = {
                key: count_words(calls) / time_column(calls[0], column)
                for key, column in columns.items()
            }
            cells = (
                f"{key} {speed:9,.0f} ({speed / library_speed:4.0%})"
                for key, speed in speeds.items()
            )
            print(f"{model}, {name:10} library {library_speed:9,.0f}", *cells, flush=True)


@app.command("jobs")
def benchmark_jobs(
    paths: list[str],
    models: ModelNames = "standard",
    ten: Annotated[
        bool, typer.Option(help="Use ten documents, and also time an empty job.")
    ] = False,
    peer: bool = True,
    knowledge: Annotated[bool, typer.Option(help="Also time linking and relations.")] = True,
) -> None:
    """Time spark-submit on all cores, from start-up to the last commit."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        if ten:
            paths = [write_jsonl(build_workloads(paths, 10)["articles"][0], directory / "ten")]
            bare_seconds = time_command(
                1, "spark-submit", SCRIPTS_DIRECTORY / "bare_job.py", directory / "bare"
            )
            print(f"bare job: {bare_seconds:.1f} s")
        for model in models.split(","):
            lake = directory / Path(model).name
            time_job(model, TAG_CORPUS_SCRIPT, lake, "--input", *paths, "--model", model)
            for job in ("link_entities", "extract_relations") if knowledge and not ten else ():
                seconds = time_command(1, "spark-submit", JOBS_DIRECTORY / f"{job}.py", lake)
                print(f"{job}: {seconds:.1f} s")
        if peer:
            time_job(
                "spaCy", SCRIPTS_DIRECTORY / "spacy_job.py", directory / "spacy", "--input", *paths
            )


@app.command("hostile")
def benchmark_adversarial_input(characters: int = 100_000) -> None:
    """Time worst-case strings for the rules at two sizes. Linear growth gives a ratio of 10."""
    pipelines = [nerlib.load(model, device="cpu") for model in ("standard", "harem", "harem2")]
    print(f"{'':28}{characters:>12,}{10 * characters:>12,}")
    for pattern in ADVERSARIAL_PATTERNS:
        texts = [pattern * (size // len(pattern)) for size in (characters, 10 * characters)]
        small, large = (
            max(time_tagging(pipeline, text) for pipeline in pipelines) for text in texts
        )
        print(f"{pattern!r:28}{small:10.2f} s{large:10.2f} s{large / small:6.1f}x")


def time_tagging(pipeline: Pipeline, text: str) -> float:
    pipeline.tag(text[:1000], PUBLISHED)
    start_time = time.perf_counter()
    pipeline.tag(text, PUBLISHED)
    return time.perf_counter() - start_time


def time_command(repeats: int, *command: object) -> float:
    def time_run() -> float:
        start_time = time.perf_counter()
        subprocess.run([*map(str, command)], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start_time

    return min(time_run() for _ in range(repeats))


def write_jsonl(texts: list[str], stem: Path) -> str:
    path = stem.with_suffix(".jsonl")
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return str(path)


def pin_to_one_core() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def run_in_new_process(measure: Callable[..., float], *arguments: object) -> float:
    """Return `measure(*arguments)`, computed in a new single-threaded process."""
    context = multiprocessing.get_context("spawn")
    with mock.patch.dict(os.environ, OMP_NUM_THREADS="1"), ProcessPoolExecutor(1, context) as pool:
        return pool.submit(measure, *arguments).result()


def measure_library_speed(warm_up: Calls, calls: Calls, model: str) -> float:
    tag_texts = partial(nerlib.load(model, device="cpu").tag, published=PUBLISHED)
    measure_speed(tag_texts, warm_up)
    return measure_speed(tag_texts, calls)


def measure_peer_speed(warm_up: Calls, calls: Calls) -> float:
    """Return spaCy's words per second, at the batch size that is fastest on the first texts."""

    def measure_at_batch_size(size: int, calls: Calls) -> float:
        return measure_speed(
            lambda texts: [len(doc.ents) for doc in load_peer().pipe(texts, batch_size=size)], calls
        )

    measure_at_batch_size(PEER_BATCH_SIZES[0], warm_up)
    batch_size = PEER_BATCH_SIZES[0]
    if len(calls[0]) > 1:
        tuning_calls = take_words(calls, TUNING_WORDS)
        batch_size = max(PEER_BATCH_SIZES, key=partial(measure_at_batch_size, calls=tuning_calls))
    return measure_at_batch_size(batch_size, calls)


def measure_speed(tag_texts: Callable[[list[str]], object], calls: Calls) -> float:
    pin_to_one_core()
    start_time = time.perf_counter()
    for texts in calls:
        tag_texts(texts)
    seconds = time.perf_counter() - start_time
    return count_words(calls) / seconds


if __name__ == "__main__":
    app()
