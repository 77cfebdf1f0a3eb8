"""The kernels for other CPUs. numba fixes its target on import, so each needs a new process."""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from llvmlite import binding

TARGET_FEATURES = {
    "generic": "",
    "haswell": "+avx2,+fma",
    "skylake-avx512": "+avx2,+fma,+avx512f,+avx512bw",
    "alderlake": "+avx2,+fma,+avxvnni",
    "cascadelake": "+avx2,+fma,+avx512f,+avx512bw,+avx512vnni",
}
TEXT = "Em 1998, Ana Quaresma trocou o Banco de Portugal pela Universidade Federal do Ceará."
PRINT_EMISSIONS = f"""
from nerlib.models.artifact import WEIGHTS_FILE, ModelArtifact
from nerlib.tagger.tagger import Tagger
from nerlib.tagger.weights import NetworkWeights
from nerlib.text import tokenize

weights = NetworkWeights.from_bytes(ModelArtifact.load("standard").files[WEIGHTS_FILE])
tagger = Tagger.from_weights(weights, ["standard"], "cpu")
print(*tagger.compute_emissions(tokenize([{TEXT!r}]))["standard"].flat)
"""
PRINT_MATMUL_ASSEMBLY = """
from numba import njit
from nerlib.tagger.inference.matmul import multiply

signature = "void(uint8[:, ::1], int32[:, :, ::1], int32[::1], int32[:, ::1])"
print(*njit(signature)(multiply.py_func).inspect_asm().values())
"""


def run_python(cpu_name, *arguments):
    target = {"NUMBA_CPU_NAME": cpu_name, "NUMBA_CPU_FEATURES": TARGET_FEATURES.get(cpu_name)}
    environment = os.environ | (target if cpu_name else {})
    result = subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def skip_unless_host_supports(cpu_name):
    host_features = binding.get_host_cpu_features()
    if not all(map(host_features.get, re.findall(r"\w+", TARGET_FEATURES[cpu_name]))):
        pytest.skip(f"needs the features of {cpu_name}")


@pytest.mark.parametrize("cpu_name", TARGET_FEATURES)
def test_matmul_is_exact_on_each_target(cpu_name):
    skip_unless_host_supports(cpu_name)
    test_path = Path(__file__).with_name("test_matmul.py")
    assert " passed" in run_python(cpu_name, "-m", "pytest", "-p", "no:cacheprovider", test_path)


def test_portable_kernels_match_host_kernels():
    expected, actual = (
        np.array(run_python(cpu_name, "-c", PRINT_EMISSIONS).split(), float)
        for cpu_name in (None, "generic")
    )
    # Without a fused multiply-add, a few activations round to the next int8 value.
    assert len(expected)
    assert np.allclose(actual, expected, atol=0.1)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="LLVM has only the host's back end")
@pytest.mark.parametrize(("cpu_name", "register"), [("cascadelake", "zmm"), ("alderlake", "ymm")])
def test_vnni_kernel_takes_inputs_as_unsigned_operand(cpu_name, register):
    """In AT&T syntax, the operands of `vpdpbusd` are the signed bytes, the unsigned, the sums."""
    assembly = run_python(cpu_name, "-c", PRINT_MATMUL_ASSEMBLY)
    last_writers, unsigned_sources = {}, set()
    for mnemonic, operands in re.findall(r"\b(v\w+)\t(.*%[yz]mm\d+)$", assembly, re.MULTILINE):
        *sources, destination = operands.split(", ")
        if mnemonic == "vpdpbusd":
            assert destination.startswith(f"%{register}")
            unsigned_sources.add(last_writers[sources[1]])
        last_writers[destination] = mnemonic
    assert unsigned_sources == {"vpbroadcastd"}  # only the inputs are broadcast
