"""The alphabet of the grammar. A lexeme's symbol is `type_id << FLAG_BITS | flags`."""

NO_SPACE_BEFORE, CAPITALIZED, UPPERCASE = 1, 2, 4
FLAG_BITS = 3
FLAG_MASK = (1 << FLAG_BITS) - 1

# No pattern matches the boundary between two texts, so none sees another text.
BOUNDARY_TYPE_ID, BREAK_TYPE_ID = 0, 1
