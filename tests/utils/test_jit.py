"""The kernel cache of a read-only package, and of a zipped one as on a Spark executor."""

import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from zipfile import ZipFile

import pytest
from numba import config

import nerlib

PROJECT_DIRECTORY = Path(nerlib.__file__).parents[1]
KERNEL_SOURCE = """
from nerlib.utils.jit import compile_kernel

@compile_kernel()
def increment(number):
    return number + 1
"""
CACHE_REPORT = """
import sys
from kernels import increment
print(increment(3), increment.stats.cache_hits.total(), "numba.np.arraymath" in sys.modules)
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sets XDG_CACHE_HOME")


@pytest.fixture
def import_kernel(tmp_path, monkeypatch):
    with ZipFile(tmp_path / "package.zip", "w") as archive:
        archive.writestr("zipped_kernel.py", KERNEL_SOURCE)
    monkeypatch.syspath_prepend(tmp_path / "package.zip")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(config, "CACHE_DIR", "")
    yield lambda: import_module("zipped_kernel").increment
    sys.modules.pop("zipped_kernel", None)


def test_kernel_is_cached_in_writable_directory(import_kernel, tmp_path):
    kernel = import_kernel()
    assert kernel(1) == 2
    assert Path(kernel.stats.cache_path).is_relative_to(tmp_path / "cache")
    assert list((tmp_path / "cache").rglob("*.nbi"))


def test_kernel_runs_without_writable_cache_directory(import_kernel, tmp_path):
    (tmp_path / "cache").touch()  # a file, so that not even root can create a directory in it
    kernel = import_kernel()
    assert kernel(1) == 2
    assert kernel.stats.cache_path is None


def run_python(source, search_path, **environment):
    """Return the output of `source` in a new interpreter that imports from `search_path`."""
    environment = os.environ | {"PYTHONPATH": f"{search_path}:{PROJECT_DIRECTORY}"} | environment
    return subprocess.check_output([sys.executable, "-c", source], env=environment, text=True)


def test_copy_of_archive_loads_cached_kernel_without_compiler(tmp_path):
    source = KERNEL_SOURCE.replace("number + 1", "(np.arange(number) + 1).sum()")
    with ZipFile(tmp_path / "first.zip", "w") as archive:
        archive.writestr("kernels.py", f"import numpy as np\n{source}")
    shutil.copy(tmp_path / "first.zip", tmp_path / "second.zip")
    outputs = [
        run_python(CACHE_REPORT, tmp_path / name, NUMBA_CACHE_DIR=str(tmp_path / "cache")).split()
        for name in ("first.zip", "second.zip")
    ]
    assert outputs == [["6", "0", "True"], ["6", "1", "False"]]


def test_read_only_package_is_cached_in_user_directory(tmp_path):
    (tmp_path / "kernels.py").write_text(KERNEL_SOURCE)
    (tmp_path / "__pycache__").touch()  # a file, so that not even root can write in it
    environment = {"NUMBA_CACHE_DIR": "", "XDG_CACHE_HOME": str(tmp_path / "cache")}
    outputs = [run_python(CACHE_REPORT, tmp_path, **environment).split() for _ in range(2)]
    assert outputs == [["4", "0", "True"], ["4", "1", "False"]]
    assert list((tmp_path / "cache").rglob("*.nbi"))


def test_change_in_indirectly_imported_module_invalidates_cached_kernel(tmp_path):
    package = tmp_path / "package"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "steps.py").write_text("from package import constants\nSTEP = constants.STEP")
    source = f"from package.steps import STEP\n{KERNEL_SOURCE.replace('+ 1', '+ STEP')}"
    (package / "kernels.py").write_text(source)
    report, outputs = CACHE_REPORT.replace("from kernels", "from package.kernels"), []
    for step in (1, 1, 20):
        (package / "constants.py").write_text(f"STEP = {step}")
        outputs.append(run_python(report, tmp_path).split()[:2])
    assert outputs == [["4", "0"], ["4", "1"], ["23", "0"]]
