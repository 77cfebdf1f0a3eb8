"""Builds tiny lakes with delta-rs, from documents whose mentions are given."""

import re
import shutil
from collections import Counter, defaultdict
from contextlib import contextmanager
from copy import deepcopy
from datetime import date
from hashlib import sha256

import pyarrow as pa
from deltalake import write_deltalake

import nerlib
from nerlib.lake import Lake
from nerlib.lake.duckdb_engine import open_duckdb_engine
from nerlib.lake.lease import WriterLease
from nerlib.lake.schemas import RESOLUTIONS, TABLES
from nerlib.lake.state import Manifest
from nerlib.resolution.name_keys import compute_name_key
from nerlib.resolution.publishing import publish_resolutions

MARKUP = re.compile(r"\[(?P<label>[A-Z]+) (?P<text>[^]=]+)(?:=(?P<name>[^]]+))?\]")


class LakeBuilder:
    """A lake with `documents`, `mentions`, `entities` and optionally `links`.

    A document is text in which "[PER Dilma Rousseff]" is a mention, and "[PER Dilma=Dilma
    Rousseff]" is an in-document alias, which has the id of the full name. ". " ends a sentence.
    "[MEASURE 5 euros=5 EUR]" is a sum of money.
    """

    def __init__(self, path):
        self.path = path
        self.rows = {"documents": [], "mentions": [], "links": [], "relations": []}

    def add(self, *documents, published=None, links=None, **columns):
        """Append `documents`. `published` is an ISO date; `links` maps entity ids to titles."""
        for markup in documents:
            doc_id = f"d{len(self.rows['documents']):04}"
            text = MARKUP.sub(r"\g<text>", markup)
            self.rows["documents"].append(
                {
                    "doc_id": doc_id,
                    "collection": "news",
                    "text": text,
                    "text_hash": sha256(text.encode()).hexdigest(),
                    "words": len(text.split()),
                    "published": published and date.fromisoformat(published),
                    "shard": 0,
                    **columns,
                }
            )
            self.rows["mentions"] += parse_mentions(doc_id, markup, text)
            self.rows["links"] += [
                {"doc_id": doc_id, "entity_id": entity_id, "wiki_title": title, "score": 1.0}
                for entity_id, title in (links or {}).items()
            ]
        return self

    def relate(self, document_index, subject_index, relation, object_index, **columns):
        """Add a relation between two mentions, given by their indices in a document."""
        document = self.rows["documents"][document_index]
        mentions = [row for row in self.rows["mentions"] if row["doc_id"] == document["doc_id"]]
        row = {"doc_id": document["doc_id"], "relation": relation, "score": 0.9, "shard": 0}
        for role, index in [("subject", subject_index), ("object", object_index)]:
            row[f"{role}_id"] = mentions[index]["entity_id"]
            row[f"{role}_start"] = mentions[index]["start_char"]
            row[f"{role}_end"] = mentions[index]["end_char"]
        self.rows["relations"].append(row | {"evidence": document["text"], **columns})
        return self

    def write(self):
        """Write the documents added so far, as a run does before it resolves them."""
        lake = Lake(self.path)
        manifest = lake.manifest if lake.exists() else Manifest(tagged_shards=1)
        lake.update_manifest(manifest.commit_entities().invalidate_resolution())
        tables = self.rows | {"entities": aggregate_entities(self._get_names())}
        for name, rows in tables.items():
            if rows or name not in ("links", "relations"):
                table = pa.Table.from_pylist(rows, TABLES[name])
                write_deltalake(self.path / name, table, mode="overwrite")
        return lake

    def copy(self, path):
        """Return a builder for a copy of the written lake, which is faster than writing another."""
        builder = LakeBuilder(shutil.copytree(self.path, path))
        builder.rows = deepcopy(self.rows)
        return builder

    @contextmanager
    def open_engine(self):
        lake = Lake(self.path)
        with WriterLease(lake.root) as lease, open_duckdb_engine(lake, lease) as engine:
            yield engine

    def build_resolutions(self, decisions=None):
        """Return automatic rows. `decisions` maps an entity id to `(canonical_id, method)`."""
        dates = {
            row["doc_id"]: None if row.get("revision") else row["published"]
            for row in self.rows["documents"]
        }
        keys = Counter((m["doc_id"], m["entity_id"], m["text"]) for m in self._get_names())
        rows = []
        for (doc_id, entity_id, text), count in keys.items():
            canonical_id, method = (decisions or {}).get(entity_id, (entity_id, "name"))
            name_key = compute_name_key(text)
            if name_key != compute_name_key(entity_id.partition(":")[2]):
                method = "document"
            values = doc_id, entity_id, text, canonical_id, 0.9, method, count, dates[doc_id]
            rows.append(dict(zip(RESOLUTIONS.names, (*values, name_key), strict=False)))
        return pa.Table.from_pylist(rows, pa.schema([*RESOLUTIONS][:9]))

    def publish(self, decisions=None):
        """Write the lake, and publish `build_resolutions(decisions)` in place of the resolver's."""
        self.write()
        with self.open_engine() as engine:
            engine.register("automatic", self.build_resolutions(decisions))
            publish_resolutions(engine, "automatic")
            engine.update_manifest(engine.lake.manifest.commit_resolution())
        return self

    def _get_names(self):
        return [mention for mention in self.rows["mentions"] if mention["entity_id"]]

    def query(self, sql):
        """Return the rows of `sql` as tuples."""
        columns = nerlib.sql(self.path, sql).columns
        return [*zip(*(column.to_pylist() for column in columns), strict=True)]


def parse_mentions(doc_id, markup, text):
    for match in MARKUP.finditer(markup):
        start = len(MARKUP.sub(r"\g<text>", markup[: match.start()]))
        end = start + len(match["text"])
        previous_period, next_period = text.rfind(". ", 0, start), text.find(". ", end)
        name = " ".join((match["name"] or match["text"]).lower().split())
        mention = {
            "doc_id": doc_id,
            "start_char": start,
            "end_char": end,
            "text": match["text"],
            "label": match["label"],
            "score": 1.0,
            "method": "model",
            "sentence_start": 0 if previous_period < 0 else previous_period + 2,
            "sentence_end": len(text) if next_period < 0 else next_period + 1,
            "entity_id": f"{match['label']}:{name}",
            "shard": 0,
        }
        if match["label"] == "MEASURE":
            value, unit = match["name"].split()
            mention |= {"entity_id": None, "subtype": "currency", "value": value, "unit": unit}
        yield mention


def aggregate_entities(mentions):
    mentions_by_id = defaultdict(list)
    for mention in mentions:
        mentions_by_id[mention["entity_id"]].append(mention)
    rows = []
    for entity_id, group in mentions_by_id.items():
        counts = Counter(sorted(" ".join(mention["text"].split()) for mention in group))
        rows.append(
            {
                "entity_id": entity_id,
                "name": max(counts, key=len),
                "label": group[0]["label"],
                "aliases": [*counts],
                "alias_mentions": [*counts.values()],
                "mentions": len(group),
                "documents": len({mention["doc_id"] for mention in group}),
            }
        )
    return rows
