"""Writes an entity graph as GEXF 1.3, one element at a time."""

import re
from collections.abc import Iterator
from functools import partial
from typing import IO

from duckdb import DuckDBPyRelation
from lxml import etree

from nerlib.analysis.entity_graph import EntityGraph
from nerlib.analysis.rows import iterate_rows

_NAMESPACE = "http://gexf.net/1.3"
_BATCH_SIZE = 4096
# GEXF defines these as XML attributes. Any other column is a declared attribute.
_NATIVE_COLUMNS = ("id", "label", "source", "target", "kind", "weight")
_GEXF_TYPES = {"VARCHAR": "string", "BIGINT": "long", "DOUBLE": "double", "BOOLEAN": "boolean"}
# XML cannot hold control characters. Text that looks like their escape is escaped too, so that
# distinct ids stay distinct.
_UNWRITABLE_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|\\(?=u[0-9a-f]{4})")


def write_gexf(graph: EntityGraph, file: IO[bytes]) -> None:
    """Write `graph` to `file`."""
    tables = {"node": graph.nodes, "edge": graph.edges.project("* EXCLUDE (type)")}
    edge_type = "directed" if graph.is_directed else "undirected"
    with etree.xmlfile(file, encoding="utf-8") as writer:
        writer.write_declaration()
        with (
            writer.element("gexf", version="1.3", nsmap={None: _NAMESPACE}),
            writer.element("graph", defaultedgetype=edge_type),
        ):
            for tag, table in tables.items():
                writer.write("\n", _declare_attributes(tag, table))
            for tag, table in tables.items():
                with writer.element(f"{tag}s"):
                    for element in _iterate_elements(tag, table):
                        writer.write(element)


def _declare_attributes(tag: str, table: DuckDBPyRelation) -> etree._Element:
    attributes = etree.Element("attributes", {"class": tag})
    for name, column_type in zip(table.columns, table.types, strict=True):
        if name not in _NATIVE_COLUMNS:
            gexf_type = _GEXF_TYPES[str(column_type)]
            etree.SubElement(attributes, "attribute", id=name, title=name, type=gexf_type)
    return attributes


def _iterate_elements(tag: str, table: DuckDBPyRelation) -> Iterator[etree._Element]:
    """Yield an element for each row of `table`. It is one reused object, which is faster."""
    element = etree.Element(tag)
    element.tail = "\n"
    values = etree.SubElement(element, "attvalues")
    setters = [
        partial(element.set, name)
        if name in _NATIVE_COLUMNS
        else partial(etree.SubElement(values, "attvalue", {"for": name}).set, "value")
        for name in table.columns
    ]
    rows = table.project("coalesce(COLUMNS(*)::VARCHAR, '')").to_arrow_reader(_BATCH_SIZE)
    for index, row in enumerate(iterate_rows(rows)):
        element.set("id", str(index))  # unless a column replaces it
        texts = map(_escape_text, row) if _UNWRITABLE_CHARACTER.search("".join(row)) else row
        for set_value, text in zip(setters, texts, strict=True):
            set_value(text)
        yield element


def _escape_text(text: str) -> str:
    return _UNWRITABLE_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
