"""Replays corrections, in memory, on the few entities that they name."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from nerlib.errors import NerlibError
from nerlib.lake.engine import Workspace
from nerlib.resolution.canonical_entities import OVERRIDES
from nerlib.resolution.corrections import Correction, Reference
from nerlib.resolution.name_keys import compute_name_key

_MOVES = pa.schema(
    [(name, pa.string()) for name in ("automatic_id", "entity_id", "name_key", "corrected_id")]
)
_NAME_GROUPS = """
    SELECT canonical_id AS automatic_id, entity_id, name_key, count(DISTINCT doc_id) AS documents,
        bool_or(method = 'name') AS is_main,
        bool_or(method IN ('generic', 'ambiguous')) AS is_generic
    FROM {automatic} SEMI JOIN referenced_ids USING (canonical_id)
    GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
"""
_REFERENCED_IDS = """
    SELECT canonical_id FROM {automatic} SEMI JOIN reference_keys USING (name_key)
    UNION SELECT canonical_id FROM reference_keys
"""


@dataclass(eq=False)
class _NameGroup:
    """The rows of `resolutions` that corrections always move together."""

    automatic_id: str
    entity_id: str
    name_key: str
    documents: int
    is_main: bool
    is_generic: bool
    canonical_id: str = field(init=False)
    label: str = field(init=False)
    full_name_key: str = field(init=False)  # differs from `name_key` for an in-document alias

    def __post_init__(self) -> None:
        self.canonical_id = self.automatic_id
        self.label, _, full_name = self.entity_id.partition(":")
        self.full_name_key = compute_name_key(full_name)


class CorrectionsPlan:
    """The rows that corrections move, and the values that they override."""

    def __init__(self, groups: Sequence[_NameGroup], corrections: Iterable[Correction]) -> None:
        self.unmatched: list[tuple[Correction, str]] = []  # each with its message
        self.overrides: dict[str, dict[str, str | bool]] = defaultdict(dict)
        self._groups = groups
        self._groups_by_key: dict[str, list[_NameGroup]] = defaultdict(list)
        self._members: dict[str, list[_NameGroup]] = defaultdict(list)
        self._merged_into: dict[str, str] = {}
        self._renamed_ids: dict[str, str] = {}  # by the key of the new name
        for group in groups:
            self._groups_by_key[group.name_key].append(group)
            self._members[group.canonical_id].append(group)
        for correction in corrections:
            self._apply(correction)

    def get_moves(self) -> pa.Table:
        """Return the `corrected_id` of the rows that leave their automatic entity."""
        rows = [
            vars(group) | {"corrected_id": group.canonical_id}
            for group in self._groups
            if group.canonical_id != group.automatic_id
        ]
        return pa.Table.from_pylist(rows, _MOVES)

    def get_overrides(self) -> pa.Table:
        rows = [{"canonical_id": key, **values} for key, values in self.overrides.items()]
        return pa.Table.from_pylist(rows, OVERRIDES)

    def check_matched(self, corrections: Sequence[Correction]) -> None:
        """Raise `NerlibError` if a name in one of `corrections` matches no entity."""
        for correction, message in self.unmatched:
            if any(correction is item for item in corrections):
                raise NerlibError(message)

    def _apply(self, correction: Correction) -> None:
        matches = {}
        for reference in correction.references:
            if canonical_id := self._find_entity(reference):
                matches[reference] = canonical_id
            else:
                message = f'{correction.location}: no entity is named "{reference.text}"'
                self.unmatched.append((correction, message))
        match correction.verb, [*matches.values()], correction.value:
            case "merge", [_, _, *_], _:
                self._merge(matches)
            case "split", [_, _], _:
                self._split(matches)
            case "rename", [canonical_id], str(name):
                self.overrides[canonical_id] |= {"name": name, "is_generic": False}
                self._renamed_ids[compute_name_key(name)] = canonical_id
            case "relabel", [canonical_id], str(label):
                self.overrides[canonical_id]["label"] = label
            case "hide", [canonical_id], _:
                self.overrides[canonical_id]["is_hidden"] = True

    def _find_entity(self, reference: Reference) -> str | None:
        """Return the entity with that id, else that main name, else most documents of the name."""
        if canonical_id := self._follow_merges(reference.text):
            return canonical_id
        document_counts = Counter[str]()
        for group in self._groups_by_key[reference.name_key]:
            if reference.label in (None, group.label, *self._get_labels(group.canonical_id)):
                document_counts[group.canonical_id] += group.documents
        renamed_id = self._follow_merges(self._renamed_ids.get(reference.name_key, ""))
        if renamed_id and reference.label in (None, *self._get_labels(renamed_id)):
            document_counts.setdefault(renamed_id, 0)
        return min(
            document_counts,
            key=lambda candidate: (
                not self._is_main_name(reference.name_key, candidate),
                reference.label not in (None, *self._get_labels(candidate)),
                -document_counts[candidate],
                candidate,
            ),
            default=None,
        )

    def _merge(self, matches: dict[Reference, str]) -> None:
        # Document counts change between runs, so the order of the line decides which id stays.
        whole_ids = [
            canonical_id
            for reference, canonical_id in matches.items()
            if not self._is_shared_short_form(reference, canonical_id, matches.values())
        ]
        target_id = min(whole_ids or matches.values(), key=self._is_generic)
        for reference, canonical_id in matches.items():
            groups = self._members[canonical_id]
            if canonical_id not in whole_ids:
                groups = [group for group in groups if group.full_name_key == reference.name_key]
            elif canonical_id != target_id:
                self._merged_into[canonical_id] = target_id
            self._move(groups, canonical_id, target_id)
        self.overrides[target_id]["is_generic"] = False

    def _is_shared_short_form(self, reference: Reference, own_id: str, ids: Iterable[str]) -> bool:
        """Return whether `reference` is a mere alias of `own_id`, and part of another's name."""
        if reference.text == own_id or self._is_main_name(reference.name_key, own_id):
            return False
        words = set(reference.name_key.split())
        return any(
            words < set(self._get_main_key(other).split()) for other in ids if other != own_id
        )

    def _split(self, matches: dict[Reference, str]) -> None:
        (first, first_id), (second, second_id) = matches.items()
        first, second = self._to_name(first, first_id), self._to_name(second, second_id)
        shared_ids = {group.canonical_id for group in self._groups_by_key[first.name_key]}
        shared_ids &= {group.canonical_id for group in self._groups_by_key[second.name_key]}
        if first.label or second.label:
            shared_ids &= {first_id, second_id}
        for source_id in sorted(shared_ids):
            swap = self._rank_name(second, source_id) > self._rank_name(first, source_id)
            self._detach(source_id, *((second, first) if swap else (first, second)))

    def _detach(self, source_id: str, kept: Reference, detached: Reference) -> None:
        members = self._members[source_id]
        named = _select_groups(members, detached, kept)
        kept_groups = _select_groups(members, kept, detached)
        if not (named and kept_groups):
            return
        # An entity that an earlier line merged leaves whole, with its id.
        merged_ids = {group.automatic_id for group in named} & self._merged_into.keys()
        for merged_id in sorted(merged_ids - {group.automatic_id for group in kept_groups}):
            del self._merged_into[merged_id]
            self._move([g for g in members if g.automatic_id == merged_id], source_id, merged_id)
        if not (named := [group for group in named if group.canonical_id == source_id]):
            return
        full_name_ids = {g.entity_id for g in named if g.full_name_key == detached.name_key}
        groups = [
            group
            for group in self._members[source_id]
            if group in named or (group.entity_id in full_name_ids and group not in kept_groups)
        ]
        self._move(groups, source_id, self._choose_id(detached, named, source_id))

    def _choose_id(self, reference: Reference, groups: list[_NameGroup], source_id: str) -> str:
        """Return the entity that has `reference` as its main name, or else a new id."""
        labels = {group.label for group in groups}
        for group in self._groups_by_key[reference.name_key]:
            candidate = group.canonical_id
            is_namesake = self._get_main_key(candidate) == reference.name_key
            if candidate != source_id and is_namesake and labels & self._get_labels(candidate):
                return candidate
        group = max(groups, key=lambda g: (g.full_name_key == g.name_key, g.documents))
        is_alias = group.full_name_key != group.name_key
        new_id = f"{group.label}:{reference.name.lower()}" if is_alias else group.entity_id
        while self._members.get(new_id):
            new_id += "?"
        self._merged_into.pop(new_id, None)
        return new_id

    def _move(self, groups: list[_NameGroup], source_id: str, target_id: str) -> None:
        if source_id != target_id:
            for group in groups:
                group.canonical_id = target_id
            self._members[target_id] += groups
            members = self._members[source_id]
            self._members[source_id] = [g for g in members if g.canonical_id == source_id]

    def _follow_merges(self, canonical_id: str) -> str | None:
        while canonical_id in self._merged_into:
            canonical_id = self._merged_into[canonical_id]
        return canonical_id if self._members.get(canonical_id) else None

    def _to_name(self, reference: Reference, canonical_id: str) -> Reference:
        """Replace an id or a new name, which no row may spell, with the entity's main name."""
        if any(group.name_key == reference.name_key for group in self._members[canonical_id]):
            return reference
        return Reference(reference.text, reference.label, self._get_main_key(canonical_id))

    def _rank_name(self, reference: Reference, canonical_id: str) -> tuple[bool, bool]:
        is_main = reference.name_key == self._get_main_key(canonical_id)
        return is_main, is_main and reference.label in (None, canonical_id.partition(":")[0])

    def _is_main_name(self, name_key: str, canonical_id: str) -> bool:
        is_new_name = self._renamed_ids.get(name_key) == canonical_id
        return is_new_name or name_key == self._get_main_key(canonical_id)

    def _get_main_key(self, canonical_id: str) -> str:
        own_groups = [g for g in self._members[canonical_id] if g.automatic_id == canonical_id]
        if main_groups := [group for group in own_groups if group.is_main]:
            return max(main_groups, key=lambda group: group.documents).name_key
        return compute_name_key(canonical_id.partition(":")[2])

    def _get_labels(self, canonical_id: str) -> set[str]:
        """Return the label in the id, and the one that a correction gave the entity."""
        label = canonical_id.partition(":")[0]
        return {label, str(self.overrides.get(canonical_id, {}).get("label", label))}

    def _is_generic(self, canonical_id: str) -> bool:
        groups = self._members[canonical_id]
        is_generic = any(g.is_generic for g in groups) and not any(g.is_main for g in groups)
        return is_generic and "is_generic" not in self.overrides.get(canonical_id, {})


def plan_corrections(
    workspace: Workspace, automatic: str, corrections: Sequence[Correction]
) -> CorrectionsPlan:
    """Return the effect of `corrections` on `automatic`, a relation of uncorrected resolutions."""
    if not corrections:
        return CorrectionsPlan([], [])
    find_referenced_ids(workspace, automatic, corrections)
    rows = workspace.collect(_NAME_GROUPS.format(automatic=automatic)).to_pylist()
    return CorrectionsPlan([_NameGroup(**row) for row in rows], corrections)


def find_referenced_ids(
    workspace: Workspace, automatic: str, corrections: Sequence[Correction]
) -> None:
    """Store as `referenced_ids` the entities of `automatic` that `corrections` may change."""
    references = (reference for correction in corrections for reference in correction.references)
    keys = [{"name_key": item.name_key, "canonical_id": item.text} for item in references]
    workspace.register("reference_keys", pa.Table.from_pylist(keys))
    workspace.materialize("referenced_ids", _REFERENCED_IDS.format(automatic=automatic))


def _select_groups(
    groups: list[_NameGroup], reference: Reference, other: Reference
) -> list[_NameGroup]:
    """Return the `groups` that spell `reference`. Labels decide if `other` has the same name."""
    named = [group for group in groups if group.name_key == reference.name_key]
    if reference.name_key != other.name_key:
        return named
    if reference.label:
        return [group for group in named if group.label == reference.label != other.label]
    return [group for group in named if group.label != other.label]
