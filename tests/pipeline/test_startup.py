"""Tagging text on a CPU imports no library that takes long to load."""

import subprocess
import sys

import pytest

from nerlib.tagger import crf

# numba imports the top level of SciPy, which is small, to check its version.
HEAVY_MODULES = {"torch", "pandas", "scipy.linalg", "nltk", "duckdb", "pyspark", "bs4"}
HEAVY_MODULES |= {"nerlib.training", "nerlib.sources.registry"}
TEXT = (
    "A Universidade de Lisboa (UL) pagou 3 milhões de euros ontem a Rui Faro, CPF 123.456.789-09."
)
LIBRARY_SOURCE = """
import nerlib
for model in ("standard", "harem2"):
    pipeline = nerlib.load(model, device="cpu", lexicon={lexicon!r})
    for texts in ({text!r}, [{text!r}, None, ""], []):
        pipeline.tag(texts, published="2023-05-03").to_pylist()
"""
COMMAND_SOURCE = """
from nerlib.cli import app
app(["tag", "--device", "cpu", {text!r}, "-"], standalone_mode=False)
"""


def list_imported_modules(source):
    source += "import sys; print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", source], input=TEXT, encoding="utf-8")
    return {*output.splitlines()[-1].split()}


@pytest.mark.parametrize("template", [LIBRARY_SOURCE, COMMAND_SOURCE], ids=["library", "command"])
def test_tagging_imports_no_heavy_module(template, tmp_path):
    lexicon = tmp_path / "lexicon.txt"
    lexicon.write_text("[names PER]\nRui Faro\n[patterns CODE]\nUL\n")
    source = template.format(text=TEXT, lexicon=str(lexicon))
    modules = list_imported_modules(source)
    if "scipy.linalg" in modules:  # numba's compiler imports it while the kernel cache is empty
        modules = list_imported_modules(source)
    assert "nerlib.pipeline.pipeline" in modules
    assert not modules & HEAVY_MODULES


def test_importing_package_and_commands_loads_no_array_library():
    assert not list_imported_modules("import nerlib.cli\n") & {"numpy", "pyarrow", "torch"}


def test_window_of_one_token_compiles_no_further_signature(pipeline):
    pipeline.tag(TEXT)
    signatures = [*crf.constrain_emissions.signatures]
    pipeline.tag("Lisboa")
    assert crf.constrain_emissions.signatures == signatures
