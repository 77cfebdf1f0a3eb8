"""`nerlib check-gpu`: compares a GPU's output with the CPU's, without Spark or Java."""

from itertools import islice
from typing import Annotated

import typer

from nerlib.cli.options import CPU_COUNT, ModelName
from nerlib.errors import NerlibError
lazy from nerlib.pipeline.diagnostics import measure_agreement, measure_words_per_second
lazy from nerlib.sources import find_inputs
lazy from nerlib.tagger.devices import resolve_device_name

_MIN_AGREEMENT = 0.999


def check_gpu(
    paths: Annotated[list[str], typer.Argument(help="Files or directories of real text.")],
    device: Annotated[
        str, typer.Option(help="Device to check: cuda or cuda:N, or cpu for a baseline.")
    ] = "cuda",
    processes: Annotated[
        int, typer.Option(min=1, help="Number of processes that share the device.")
    ] = CPU_COUNT,
    documents: Annotated[
        int, typer.Option(min=1, help="Maximum number of documents to read.")
    ] = 5000,
    model: ModelName = "standard",
) -> None:
    """Check that a GPU finds the same mentions as the CPU, and measure its throughput."""
    resolve_device_name(device)
    texts = [document.text for document in islice(find_inputs(paths).read_documents(), documents)]
    if not texts:
        raise NerlibError("the input holds no documents")
    agreement = measure_agreement(texts, model, device)
    print(
        f"{device} agrees with the CPU on {agreement:.3%} of the mentions "
        f"in {len(texts):,} documents"
    )
    if agreement < _MIN_AGREEMENT:
        raise NerlibError(f"agreement is below {_MIN_AGREEMENT:.1%}: tag with --device cpu")
    words_per_second = measure_words_per_second(texts, model, device, processes)
    print(f"{words_per_second:,.0f} words a second from {processes} processes")
