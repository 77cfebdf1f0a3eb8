"""Queries over a selection of a lake's documents, and the files made from their results."""
