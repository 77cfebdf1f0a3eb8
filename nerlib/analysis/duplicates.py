"""Finds pairs of entities that may be one, for a person to review."""

from nerlib.analysis.dataset import Query
from nerlib.lang.labels import LOCATION_LABELS, PERSON_LABELS

# A duplicate distorts a ranking only if one of the two is frequent.
_MAX_MAIN_ENTITIES, _MAX_OTHER_ENTITIES = 500, 10_000
_CHARACTERS_PER_EDIT = 9

# In order of reliability. Many distinct places differ by one letter, as do numbered names.
_REASONS = {
    "similar spelling": f"""a.label = b.label AND NOT (a.is_numbered OR b.is_numbered)
                AND levenshtein(a.letters, b.letters) <= if(
                    a.label IN {LOCATION_LABELS}, 0, length(a.letters) // {_CHARACTERS_PER_EDIT}
                )""",
    "shorter name": f"""a.label = b.label AND a.label IN {PERSON_LABELS}
                AND NOT (a.is_numbered OR b.is_numbered) AND least(len(a.words), len(b.words)) > 1
                AND (list_has_all(a.words, b.words) OR list_has_all(b.words, a.words))""",
    "acronym": """a.label = b.label AND (
                    a.name = b.initials AND length(a.name) > 2
                    OR b.name = a.initials AND length(b.name) > 2
                )""",
    "same name": "a.name = b.name",
}
_REASON_CASES = "\n            ".join(f"WHEN {sql} THEN '{name}'" for name, sql in _REASONS.items())
_DUPLICATES = rf"""
    WITH named AS (
        SELECT *, row_number() OVER (ORDER BY documents DESC, canonical_id) AS position,
            regexp_extract_all(lower(strip_accents(name)), '[\pL\pN+#]+') AS words,
            array_to_string(words, '') AS letters,
            array_to_string(regexp_extract_all(strip_accents(name), '\b[A-Z]'), '') AS initials,
            regexp_matches(name, '\d|\b[IVX]+\b') AS is_numbered
        FROM (
            SELECT * FROM selected_entities WHERE NOT is_generic
            ORDER BY documents DESC, canonical_id LIMIT {_MAX_OTHER_ENTITIES}
        )
    )
    SELECT a.name, a.label, a.documents,
        b.name AS other_name, b.label AS other_label, b.documents AS other_documents,
        CASE
            {_REASON_CASES}
        END AS reason,
        a.canonical_id, b.canonical_id AS other_canonical_id
    FROM named a JOIN named b ON a.letters[1] = b.letters[1] AND a.position < b.position
    WHERE a.position <= {_MAX_MAIN_ENTITIES} AND reason IS NOT NULL
        AND (a.wiki_title IS NULL OR b.wiki_title IS NULL OR len(a.words) > 3)
    ORDER BY reason = 'same name', other_documents DESC, a.canonical_id, other_canonical_id
    LIMIT $limit OFFSET $offset
"""


def select_duplicates(limit: int | None, offset: int = 0) -> Query:
    """Select the pairs, the more frequent entity first. Short names with two links are no pair."""
    return Query(_DUPLICATES, {"limit": limit, "offset": offset})
