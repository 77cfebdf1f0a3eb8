import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from deltalake import DeltaTable

from nerlib.spark.jobs.extract_relations import extract_relations
from nerlib.spark.jobs.link_entities import link_entities
from nerlib.spark.jobs.tag_corpus import TagCorpusConfig, tag_corpus
from nerlib.spark.session import start_session

# On tiny inputs, the JVM's optimizing compiler takes more time than it saves. Without it, the code
# cache defaults to 48 MB, which one long test nearly fills. Bytecode verification slows start-up.
os.environ["JAVA_TOOL_OPTIONS"] = (
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m -XX:+UseSerialGC "
    "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
)


@pytest.fixture(scope="session")
def spark():
    session = start_session()
    # No result may depend on the time zone; this one is a day behind UTC's midnight.
    session.conf.set("spark.sql.session.timeZone", "America/Rio_Branco")
    # Outside UTC, Delta would replay the log to verify the file list in each commit's checksum.
    session.conf.set(
        "spark.databricks.delta.allFilesInCrc.verificationMode.forceOnNonUTC.enabled", "false"
    )
    yield session
    session.stop()


@pytest.fixture(scope="session")
def read_rows():
    """A lake's rows as delta-rs reads them, in a fixed order."""

    def read(lake, name, *columns):
        rows = (
            DeltaTable(f"{lake}/{name}")
            .to_pyarrow_dataset()
            .to_table([*columns] or None)
            .to_pylist()
        )
        return sorted((tuple(row.values()) for row in rows), key=repr)

    return read


@pytest.fixture
def start_process():
    """Starts a program of this environment, and kills its process group afterwards."""
    processes = []

    def start_process(*command, output=subprocess.PIPE, cwd=None, **variables):
        environment = os.environ | {"SPARK_SCALA_VERSION": "2.13"} | variables
        environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        environment.pop("LOG4J_CONFIGURATION_FILE", None)  # the tests' own session sets it
        streams = {"stdout": output, "stderr": subprocess.STDOUT, "text": True}
        processes.append(
            subprocess.Popen(command, cwd=cwd, env=environment, process_group=0, **streams)
        )
        return processes[-1]

    yield start_process
    for process in processes:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


PAGES = {
    "Porto": "O Porto é uma cidade de [[Portugal]].",
    "Futebol Clube do Porto": "O clube joga contra o [[Benfica]].",
    "Estados Unidos": "É um país.",
    "Portugal": "É um país.",
    **{f"Viagem {n}": f"Foi à [[Alemanha]] pela {n}.ª vez." for n in range(10)},
    **{f"Visita {n}": f"Esteve {n} dias na [[Alemanha|RFA]]." for n in range(3)},
    **{f"Estada {n}": f"Esteve {n} anos na [[RFA]]." for n in range(2)},
    "EUA": "#REDIRECT [[Estados Unidos]]",
    **{f"Vila {n}": f"A vila {n} fica perto do [[Porto]] e de [[Braga]]." for n in range(6)},
    **{
        f"Jogo {n}": f"O [[Futebol Clube do Porto|Porto]] venceu o [[Benfica]] no jogo {n}."
        for n in range(4)
    },
}
NEWS = [
    {"id": "club", "text": "O Porto venceu o Benfica e lidera o campeonato."},
    {"id": "city", "text": "A feira passa por Braga e termina na cidade do Porto."},
    {"id": "usa", "text": "Zélia Quintanar, filha de Otávio Brandel, vive nos EUA."},
    {"id": "part", "text": "Esteve dois meses na RFA."},
    {"id": "first", "text": "Ana Silva voltou dos Estados Unidos.", "date": "2026-01-05"},
    {"id": "reprint", "text": "Ana Silva voltou dos Estados Unidos.", "date": "2026-03-09"},
    # The reader decodes the character references, so the stored text holds literal tags.
    {
        "id": "markup",
        "title": "&lt;img src=x&gt;",
        "text": "&lt;script&gt;alert()&lt;/script&gt; Foi a Lisboa.",
    },
    {"id": "sum", "text": "A Petrobras pagou 2 milhões de reais em 3 de maio de 2017."},
    "<b>broken",
]


@pytest.fixture(scope="session")
def linked_lake(spark, tmp_path_factory, repository_root, dump_builder):
    """A lake of the sample and a little more, with links and relations."""
    directory = tmp_path_factory.mktemp("known")
    pages = (
        dump_builder.build_page(number, text).replace(f"Página {number}", title)
        for number, (title, text) in enumerate(PAGES.items())
    )
    (directory / "wiki.xml").write_bytes(dump_builder.build_dump(*pages))
    (directory / "news.jsonl").write_text("\n".join(map(json.dumps, NEWS)))
    lake = str(directory / "lake")
    tag_corpus(
        TagCorpusConfig([str(directory), str(repository_root / "sample")], lake, collection="news")
    )
    link_entities(lake)
    extract_relations(lake)
    return lake
