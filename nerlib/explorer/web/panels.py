"""The panels of the pages. Each is one query, which a page shows and a CSV file downloads."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

from nerlib.analysis import duplicates, entity_queries, overview_queries
from nerlib.analysis.dataset import Dataset, Query, Rows
from nerlib.analysis.filters import Filters
from nerlib.errors import NerlibError
from nerlib.explorer.snapshot import Snapshot

type Arguments = Mapping[str, str]

_MAX_OFFSET_DIGITS = 9


class PanelType(NamedTuple):
    """`build_query` takes the values of `argument_names`, and a limit and offset if paged."""

    build_query: Callable[..., Query]
    argument_names: tuple[str, ...] = ()
    page_size: int | None = None
    select: Callable[[Snapshot, Filters], Dataset] = Snapshot.select


PANEL_TYPES = {
    "collections": PanelType(overview_queries.select_collections, (), 20),
    "months": PanelType(lambda: overview_queries.MONTHS),
    "rankings": PanelType(lambda: overview_queries.RANKINGS, select=Snapshot.select_counted),
    "entities": PanelType(
        overview_queries.search_entities, ("q", "label"), 25, Snapshot.select_counted
    ),
    "duplicates": PanelType(duplicates.select_duplicates, (), 25, Snapshot.select_counted),
    "documents": PanelType(overview_queries.select_documents, (), 25),
    "runs": PanelType(overview_queries.select_runs, (), 10, Snapshot.select_logs),
    "rejects": PanelType(lambda: overview_queries.REJECTS, select=Snapshot.select_logs),
    "rejected_records": PanelType(
        overview_queries.select_rejected_records, (), 10, Snapshot.select_logs
    ),
    "totals": PanelType(entity_queries.select_totals, ("id",)),
    "aliases": PanelType(entity_queries.select_aliases, ("id",), 10),
    "timeline": PanelType(entity_queries.select_months, ("id",)),
    "neighbors": PanelType(entity_queries.select_neighbors, ("id",), 20),
    "contexts": PanelType(entity_queries.select_contexts, ("id", "alias", "with"), 15),
    "relations": PanelType(entity_queries.select_relations, ("id",), 8),
    "amounts": PanelType(entity_queries.select_amounts, ("id",), 5),
    "mentions": PanelType(entity_queries.select_document_mentions, ("id",)),
}


@dataclass(frozen=True)
class Panel:
    """One page of rows. An offset is None if there is no such page."""

    name: str
    rows: Rows
    sql: str
    previous_offset: int | None
    next_offset: int | None


def build_query(name: str, arguments: Arguments, limit: int | None, offset: int = 0) -> Query:
    """Return the query of the panel `name` for the `arguments` of a URL."""
    panel_type = PANEL_TYPES[name]
    values = [arguments.get(key) or None for key in panel_type.argument_names]
    return panel_type.build_query(*values, *((limit, offset) if panel_type.page_size else ()))


def load_panels(
    snapshot: Snapshot, filters: Filters, arguments: Arguments, *names: str
) -> dict[str, Panel]:
    """Run the queries of the panels `names` concurrently, because few can use every core."""

    def load_panel(name: str) -> Panel:
        size, offset = PANEL_TYPES[name].page_size, _parse_offset(arguments, f"{name}_offset")
        dataset = PANEL_TYPES[name].select(snapshot, filters)
        rows = dataset.fetch_rows(build_query(name, arguments, size and size + 1, offset))
        return Panel(
            name,
            rows[:size],
            dataset.format_sql(build_query(name, arguments, size, offset)),
            max(offset - size, 0) if size and offset else None,
            offset + size if size and len(rows) > size else None,
        )

    with ThreadPoolExecutor() as executor:
        return dict(zip(names, executor.map(load_panel, names), strict=True))


def _parse_offset(arguments: Arguments, key: str) -> int:
    text = arguments.get(key) or "0"
    if not text.isdecimal() or len(text) > _MAX_OFFSET_DIGITS:
        raise NerlibError(f"{key} must be a number of up to {_MAX_OFFSET_DIGITS} digits")
    return int(text)
