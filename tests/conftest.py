import gc
import json
import os
import shutil
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, settings

import nerlib

REPOSITORY_ROOT = Path(__file__).parents[1]
SLOW_TEST_DIRECTORIES = [REPOSITORY_ROOT / "tests" / name for name in ("spark", "training")]

# OpenMP threads busy-wait for each other, so torch is up to ten times slower when another xdist
# worker or a JVM occupies a core. Subprocesses inherit the variable.
os.environ["OMP_NUM_THREADS"] = "1"
pa.set_cpu_count(os.process_cpu_count())  # Arrow would size its thread pool by OMP_NUM_THREADS

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Run the slow tests first, so that the fast ones balance the xdist workers at the end."""
    items.sort(
        key=lambda item: [*map(item.path.is_relative_to, SLOW_TEST_DIRECTORIES)], reverse=True
    )


def pytest_sessionfinish():
    gc.unfreeze()  # `nerlib tag` freezes its objects, which extension modules would report as leaks


@pytest.fixture(scope="session")
def repository_root():
    return REPOSITORY_ROOT


@pytest.fixture(scope="session")
def pipeline():
    return nerlib.load(device="cpu")


@pytest.fixture(scope="session")
def sample_texts():
    from nerlib.sources import find_inputs

    return [
        document.text
        for document in find_inputs([str(REPOSITORY_ROOT / "sample")]).read_documents()
    ]


@pytest.fixture(scope="session")
def data_directory():
    """The directory of the public corpora, with the layout in docs/training.md."""
    if not (REPOSITORY_ROOT / "data" / "labelled").exists():
        pytest.skip("needs the public corpora in data/")
    return REPOSITORY_ROOT / "data"


@pytest.fixture
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def write_jsonl(tmp_path):
    def write_records(*records, name="news.jsonl"):
        lines = [record if isinstance(record, str) else json.dumps(record) for record in records]
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return str(tmp_path / name)

    return write_records


class DumpBuilder:
    """Builds the XML of a MediaWiki dump."""

    header = (
        "<mediawiki><siteinfo><dbname>ptwiki</dbname>"
        "<base>https://pt.example.org/wiki/Início</base></siteinfo>\n"
    )
    footer = "</mediawiki>\n"

    @staticmethod
    def build_page(page_id, text, revision=1, namespace=0):
        return (
            f"<page><title>Página {page_id}</title><ns>{namespace}</ns><id>{page_id}</id>"
            f"<revision><id>{revision}</id><text>{text}</text></revision></page>\n"
        )

    def build_dump(self, *pages):
        return (self.header + "".join(pages) + self.footer).encode()


@pytest.fixture(scope="session")
def dump_builder():
    return DumpBuilder()
