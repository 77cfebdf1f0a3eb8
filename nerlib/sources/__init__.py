"""Lists input files, divides them into splits, and reads documents. Independent of Spark."""

lazy from nerlib.sources.fields.names import FieldNames
lazy from nerlib.sources.inputs import Inputs, find_inputs
lazy from nerlib.sources.records import Document, Record, Redirect, Reject, Skip
lazy from nerlib.sources.registry import read_split
lazy from nerlib.sources.splits import Split

__all__ = [
    "Document",
    "FieldNames",
    "Inputs",
    "Record",
    "Redirect",
    "Reject",
    "Skip",
    "Split",
    "find_inputs",
    "read_split",
]
