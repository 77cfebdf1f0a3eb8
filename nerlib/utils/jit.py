"""Numba compilation, with an on-disk cache if a cache directory is writable.

The cache classes extend numba's private ones. tests/utils/test_jit.py checks them on each release.
"""

import hashlib
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba import config, njit
from numba.core import caching
from numba.core.runtime import rtsys
from numba.misc.appdirs import user_cache_dir

_DEFAULT_OPTIONS: dict[str, Any] = {"nogil": True, "no_cfunc_wrapper": True}
_IMPORT_STATEMENT = re.compile(r"^from (\S+) import (\([^)]*|.*)", re.MULTILINE)


def compile_kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a `numba.njit(**options)` decorator that releases the GIL and caches if possible."""

    def decorator(function: Callable[..., Any]) -> Any:
        kernel = njit(**_DEFAULT_OPTIONS | options)(function)
        if not config.DISABLE_JIT:  # type: ignore[attr-defined]
            with suppress(RuntimeError, OSError):  # no directory is writable
                kernel._cache = _KernelCache(function)
        return kernel

    return decorator


class _ZipLocator(caching.ZipCacheLocator):
    """Names the cache directory of a zipped package by the archive's content, not by its path.

    Spark copies the archive to a new directory for each application.
    """

    def __init__(self, function: Callable[..., Any], source_path: str) -> None:
        super().__init__(function, source_path)
        root = config.CACHE_DIR or user_cache_dir("numba", appauthor=False)  # type: ignore[attr-defined]
        self._cache_path = str(Path(root, _hash_file(self._zip_path), self._internal_path).parent)
        self.ensure_cache_path()


class _KernelSerializer(caching.CompileResultCacheImpl):
    _locator_classes = [  # noqa: RUF012 (numba declares a list)
        caching.UserProvidedCacheLocator,
        caching.InTreeCacheLocator,
        caching.UserWideCacheLocator,
        _ZipLocator,
    ]

    def reduce(self, compile_result: Any) -> tuple[Any, ...]:
        """Omit the empty environments of numba's functions, as loading one imports its module."""
        *fields, environments = super().reduce(compile_result)
        return *fields, [
            environment
            for environment in environments
            if environment.consts or not environment.globals["__name__"].startswith("numba.")
        ]


class _KernelCache(caching.FunctionCache):
    """Numba's cache, with two changes.

    A hit does not initialize the compiler. That imports SciPy and numba's implementations of Python
    and NumPy, which is a third of the start-up time. Machine code over arrays and numbers needs
    only numba's memory allocator.

    The key covers the modules that the kernel's module imports. A kernel embeds their constants and
    functions, but numba checks only its own file, and an upgrade leaves the cache in place.
    """

    _impl_class = _KernelSerializer

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target_context)

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        return *super()._index_key(signature, codegen), _hash_imports(self._py_func.__module__)


@cache
def _hash_imports(module_name: str) -> bytes:
    """Return a hash of the source of `module_name` and its transitive imports in its package."""
    digests: dict[str, bytes] = {}
    pending = [module_name]
    while pending:
        if (name := pending.pop()) not in digests:
            digests[name], imported_names = _scan_module(name)
            pending += imported_names
    return hashlib.sha256(b"".join(digests.values())).digest()


@cache
def _scan_module(module_name: str) -> tuple[bytes, list[str]]:
    """Return a hash of the source of `module_name`, and the modules of its package that it imports.

    The module must be loaded. Only top-level `from` statements count.
    """
    module: Any = sys.modules[module_name]
    source, prefix = (
        module.__loader__.get_data(module.__file__),
        module_name.partition(".")[0] + ".",
    )
    names = []
    for parent, members in _IMPORT_STATEMENT.findall(source.decode()):
        names += [parent, *(f"{parent}.{member}" for member in re.findall(r"\w+", members))]
    imported_names = [name for name in names if name.startswith(prefix) and name in sys.modules]
    return hashlib.sha256(source).digest(), imported_names


@cache
def _hash_file(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()[:32]
