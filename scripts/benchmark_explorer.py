"""Times `nerlib explore` over HTTP, on a copy of a lake whose rows may be repeated.

python scripts/benchmark_explorer.py LAKE WORK_DIRECTORY [--copies 10]
"""

import argparse
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from urllib.parse import urlencode
from urllib.request import urlopen

import pyarrow as pa

import nerlib
from nerlib.lake import Lake
from nerlib.lake.commits import append_files
from nerlib.lake.data_files import write_data_file
from nerlib.lake.schemas import TABLES
from nerlib.lake.sql import connect_lake

# An entity in more documents than this recurs in every copy. Each copy has its own rarer ones.
_MAX_RARE_DOCUMENTS = 2
_IS_RARE = f"""canonical_id IN (
    SELECT canonical_id FROM canonical_entities WHERE documents <= {_MAX_RARE_DOCUMENTS}
)"""
_SAMPLE_SIZE = 20


def repeat_lake(source: Path, target: Path, copy_count: int) -> None:
    """Write the lake `source` to `target`, with each document `copy_count` times."""
    shutil.copytree(source, target, ignore=shutil.ignore_patterns("_explorer"))
    with connect_lake(Lake(source)) as connection:
        [(shard_count,)] = connection.sql("SELECT max(shard) + 1 FROM documents").fetchall()
        shutil.rmtree(target / "canonical_entities")
        for copy in range(copy_count):
            for table, sql in _select_copy(copy, copy_count, shard_count).items():
                batches = connection.sql(sql).to_arrow_reader(
                    512 if table == "documents" else 1 << 16
                )
                chunks = (pa.table(batch).cast(TABLES[table]) for batch in batches)
                append_files(Lake(target), table, write_data_file(target / table, chunks))


def _select_copy(copy: int, copy_count: int, shard_count: int) -> dict[str, str]:
    if copy == 0:
        factor = f"if({_IS_RARE}, 1, {copy_count})"
        counts = f"mentions * {factor} AS mentions, documents * {factor} AS documents"
        return {"canonical_entities": f"SELECT * REPLACE ({counts}) FROM canonical_entities"}
    doc_id = f"md5(doc_id || {copy}) AS doc_id"
    shard = f"shard + {copy * shard_count} AS shard"
    canonical_id = f"canonical_id || if({_IS_RARE}, ' {copy}', '') AS canonical_id"
    replacements = {
        "documents": f"{doc_id}, {shard}, md5(text_hash || {copy}) AS text_hash",
        "mentions": f"{doc_id}, {shard}",
        "relations": f"{doc_id}, {shard}",
        "resolutions": f"{doc_id}, {canonical_id}",
    }
    statements = {
        name: f"SELECT * REPLACE ({sql}) FROM {name}" for name, sql in replacements.items()
    }
    rare_entities = f"(FROM canonical_entities WHERE {_IS_RARE})"
    statements["canonical_entities"] = f"SELECT * REPLACE ({canonical_id}) FROM {rare_entities}"
    return statements


class Server:
    def __init__(self, url: str) -> None:
        self._url = url

    def fetch(self, path: str, form: dict[str, str] | None = None, **arguments: str) -> str:
        data = urlencode(form).encode() if form else None
        with urlopen(f"{self._url}{path}?{urlencode(arguments)}", data) as response:
            return response.read().decode()

    def measure(self, path: str, form: dict[str, str] | None = None, **arguments: str) -> float:
        start = time.perf_counter()
        self.fetch(path, form, **arguments)
        return time.perf_counter() - start


@contextmanager
def start_server(lake: Path, description: str) -> Iterator[Server]:
    command = [str(Path(sys.executable).with_name("nerlib")), "explore", str(lake), "--port=0"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            server = Server(re.findall(r"http://\S+", process.stdout.readline())[0])
            server.fetch("")
            print_times(f"{description}, to the overview", [time.perf_counter() - start])
            yield server
            status = Path(f"/proc/{process.pid}/status").read_text()
            print(f"peak memory: {int(re.findall(r'VmHWM:\s*(\d+)', status)[0]) / 1e6:.1f} GB")
        finally:
            process.terminate()


def print_times(description: str, seconds: list[float]) -> None:
    maximum = f" (median; maximum {max(seconds):.2f} s)" if len(seconds) > 1 else ""
    print(f"{description}: {median(seconds):.2f} s{maximum}", flush=True)


def measure_lake(lake: Path) -> None:
    """Time the entities in most documents, and a sample of all. No request is repeated."""
    sql = f"""SELECT canonical_id, name FROM canonical_entities WHERE NOT is_hidden
        ORDER BY {{}} LIMIT {_SAMPLE_SIZE}"""
    top, sampled = (
        nerlib.sql(lake, sql.format(order)).to_pylist()
        for order in ("documents DESC", "md5(canonical_id)")
    )
    largest = top[0]["canonical_id"]
    [row] = nerlib.sql(lake, "SELECT mode(collection) AS name FROM documents").to_pylist()
    prefixes = {entity["name"][:size] for entity in top[:4] + sampled[:4] for size in range(1, 9)}

    with start_server(lake, "first start") as server:
        start = time.perf_counter()
        print_times("search while indexing", [server.measure("suggestions", q=top[0]["name"])])
        while "is being indexed" in server.fetch("documents", since="9999"):
            time.sleep(1)
        print_times("indexing", [time.perf_counter() - start])
    with start_server(lake, "later start") as server:
        print_times(largest, [server.measure("entity", id=largest)])
        for name, entities in [("next largest entities", top[1:]), ("random entities", sampled)]:
            print_times(name, [server.measure("entity", id=e["canonical_id"]) for e in entities])
        print_times("search", [server.measure("suggestions", q=text) for text in sorted(prefixes)])
        print_times("new filter", [server.measure("", collection=row["name"])])
        times = [
            server.measure("suggestions", q=q, collection=row["name"]) for q in sorted(prefixes)
        ]
        print_times("filtered search", times)
        print_times("duplicates", [server.measure("corrections")])
        form = {"id": top[-2]["canonical_id"], "operand": top[-1]["canonical_id"]}
        print_times("merge, to the merged page", [server.measure("corrections/merge", form)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake", type=Path)
    parser.add_argument("work_directory", type=Path, help="must not exist; deleted at the end")
    parser.add_argument("--copies", type=int, default=1)
    arguments = parser.parse_args()
    repeat_lake(arguments.lake, arguments.work_directory, arguments.copies)
    measure_lake(arguments.work_directory)
    shutil.rmtree(arguments.work_directory)


if __name__ == "__main__":
    main()
