"""Inputs and lakes on an S3 server that the tests start on the loopback interface."""

import gzip
import json
import os
import socket
import subprocess
import sys
import time
import uuid

import pyarrow as pa
import pytest
from deltalake import write_deltalake
from lake_builder import LakeBuilder
from pyarrow import fs

import nerlib
from nerlib.errors import NerlibError
from nerlib.explorer.session import Session
from nerlib.explorer.web.app import create_app
from nerlib.lake import Lake
from nerlib.lake.lease import WriterLease
from nerlib.sources import find_inputs, inputs

HOST, REGION = "127.0.0.1", "us-east-1"
STARTUP_TIMEOUT_SECONDS = 120


def wait_until_listening(server, port):
    deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as client:
            if client.connect_ex((HOST, port)) == 0:
                return
        time.sleep(0.1)
    pytest.fail(f"the S3 server did not start on port {port}")


@pytest.fixture(scope="module")
def s3():
    """A client of a moto server. The environment directs every other S3 client to that server."""
    with socket.create_server((HOST, 0)) as listener:
        port = listener.getsockname()[1]
    variables = {
        "AWS_ENDPOINT_URL": f"http://{HOST}:{port}",
        "AWS_ALLOW_HTTP": "true",
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_REGION": REGION,
        "AWS_DEFAULT_REGION": REGION,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
    with pytest.MonkeyPatch.context() as monkeypatch:
        for name in [*os.environ]:
            if name.startswith("AWS_") or name.lower().endswith("_proxy"):
                monkeypatch.delenv(name)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        command = [sys.executable, "-m", "moto.server", "--host", HOST, "--port", str(port)]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
            try:
                wait_until_listening(server, port)
                endpoint = variables["AWS_ENDPOINT_URL"]
                yield fs.S3FileSystem(
                    endpoint_override=endpoint, region=REGION, allow_bucket_creation=True
                )
            finally:
                server.kill()


@pytest.fixture
def bucket(s3):
    s3.create_dir(name := uuid.uuid4().hex)
    return name


def upload_directory(s3, directory, prefix):
    for file in directory.rglob("*"):
        if file.is_file():
            path = f"{prefix}/{file.relative_to(directory)}"
            with s3.open_output_stream(path, compression=None) as stream:
                stream.write(file.read_bytes())


def read_texts(path):
    return [document.text for document in find_inputs([path]).read_documents()]


def test_inputs_are_listed_split_and_decompressed(s3, bucket, tmp_path, monkeypatch):
    texts = [f"A notícia {index} vem de Faro." for index in range(8)]
    lines = [f"{json.dumps({'text': text})}\n" for text in texts]
    (tmp_path / "a b.jsonl").write_text("".join(lines[:6]))
    (tmp_path / "later").mkdir()
    (tmp_path / "later/c.jsonl.gz").write_bytes(gzip.compress("".join(lines[6:]).encode()))
    upload_directory(s3, tmp_path, f"{bucket}/notícias")
    monkeypatch.setattr(inputs, "PLAIN_SPLIT_BYTES", 100)
    assert read_texts(f"s3://{bucket}/notícias") == texts
    assert read_texts(f"s3a://{bucket}/notícias/a b.jsonl") == texts[:6]
    assert read_texts(f"s3://{bucket}/notícias/*/*.gz") == texts[6:]
    with pytest.raises(NerlibError, match="no such file"):
        read_texts(f"s3://{bucket}/missing")


def test_manifest_is_created_and_replaced(s3, bucket):
    lake = Lake(f"s3://{bucket}/lake")
    assert not lake.exists()
    lake.update_manifest(lake.manifest)
    lake.update_manifest(lake.manifest.commit_tagged_shards(2))
    assert Lake(f"s3a://{bucket}/lake").manifest.tagged_shards == 3
    entries = s3.get_file_info(fs.FileSelector(f"{bucket}/lake", recursive=True))
    assert [entry.base_name for entry in entries] == ["_nerlib.json"]


def test_lease_excludes_second_writer_until_released(bucket):
    root = Lake(f"s3://{bucket}/lake").root
    with WriterLease(root) as first_lease:
        with pytest.raises(NerlibError, match="another run is writing"), WriterLease(root):
            pass
        first_lease.check_held()
    with WriterLease(root) as second_lease:
        second_lease.check_held()
        with pytest.raises(NerlibError, match="has taken over"):
            first_lease.check_held()


@pytest.mark.parametrize("scheme", ["s3", "s3a"])
def test_sql_reads_current_version_of_uploaded_lake(s3, bucket, tmp_path, scheme):
    lake = Lake(tmp_path)
    lake.update_manifest(lake.manifest)
    for name in ("replaced", "Faro"):
        entities = pa.table({"name": [name], "mentions": [3]})
        write_deltalake(tmp_path / "entities", entities, mode="overwrite")
    upload_directory(s3, tmp_path, f"{bucket}/lake")
    result = nerlib.sql(f"{scheme}://{bucket}/lake", "SELECT name, mentions FROM entities")
    assert result.to_pylist() == [{"name": "Faro", "mentions": 3}]


def test_explorer_indexes_and_corrects_a_remote_lake(s3, bucket, tmp_path):
    LakeBuilder(tmp_path).add("[PER Ana Tarvel] chegou.").publish()
    upload_directory(s3, tmp_path, f"{bucket}/lake")
    with Session(lake := f"s3://{bucket}/lake") as session:
        session.correct("rename Ana Tarvel | Ana T.")
        page = create_app(session).test_client().get("/entity?id=PER:ana tarvel").text
    assert "<h1>Ana T." in page and "<mark>Ana Tarvel</mark> chegou." in page
    assert nerlib.sql(lake, "SELECT name FROM canonical_entities").to_pylist() == [
        {"name": "Ana T."}
    ]
