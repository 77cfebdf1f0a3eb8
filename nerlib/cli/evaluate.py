"""`nerlib evaluate`: scores a model, or another system's predictions, on a labeled corpus."""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

import nerlib
from nerlib.cli.options import Device, LexiconFile, ModelName
from nerlib.cli.terminal import print_table
from nerlib.errors import NerlibError
lazy from nerlib.scoring.reports import Tables
lazy from nerlib.scoring.runner import EvaluationConfig, System, evaluate_system, read_gold_corpus

Measure = Literal["exact", "types", "muc", "isolated", "harem", "pampo"]


def evaluate(
    corpus: Annotated[
        Path,
        typer.Argument(help="The gold corpus: a labeled file or an annotation tool's export."),
    ],
    model: ModelName = "standard",
    predictions: Annotated[
        Path | None, typer.Option(help="A labeled file to score instead of a model.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(help="A baseline model or labeled file, for a paired test.")
    ] = None,
    measure: Annotated[
        Measure | None,
        typer.Option(
            help="exact (default): CoNLL's exact match; types: the same with HAREM types; "
            "muc: label and boundaries separately; isolated: token accuracy; "
            "harem: Second HAREM's classification; pampo: partial credit."
        ),
    ] = None,
    scenario: Annotated[
        Literal["total", "2", "3", "4", "4-categories", "5", "6", "tempo"],
        typer.Option(help="The Second HAREM scenario, for --measure harem."),
    ] = "total",
    tempo: Annotated[
        Literal["none", "all", "reference", "values"],
        typer.Option(help="The TEMPO attributes to score, for --measure harem."),
    ] = "none",
    half: Annotated[
        Literal["test", "other"] | None, typer.Option(help="Score one half of Second HAREM.")
    ] = None,
    rename: Annotated[
        list[str] | None, typer.Option(metavar="OLD=NEW", help="Rename a gold label. Repeatable.")
    ] = None,
    labels: Annotated[
        str, typer.Option(metavar="A,B", help="The labels to score. Default: all shared labels.")
    ] = "",
    case: Annotated[
        Literal["upper", "lower"] | None,
        typer.Option(help="Convert the text to this case before tagging."),
    ] = None,
    sentences: Annotated[
        bool, typer.Option("--sentences", help="Tag each record separately, not whole documents.")
    ] = False,
    lexicon: LexiconFile = None,
    errors: Annotated[
        int | None,
        typer.Option(min=0, help="The number of errors to list. Default: 10, or none for UPOS."),
    ] = None,
    device: Device = "auto",
    as_json: Annotated[bool, typer.Option("--json", help="Print the tables as JSON.")] = False,
) -> None:
    """Score predicted mentions on a labeled corpus, or parts of speech on a treebank."""
    if any(pair.count("=") != 1 for pair in rename or ()):
        raise NerlibError("write --rename as OLD=NEW")
    if measure == "harem" and (labels or rename):
        raise NerlibError("--measure harem takes --scenario, not --labels or --rename")
    if measure != "harem" and (scenario, tempo) != ("total", "none"):
        raise NerlibError("--scenario and --tempo need --measure harem")
    if against and measure in ("isolated", "pampo"):
        raise NerlibError(f"--measure {measure} has no paired test: remove --against")
    if measure == "pampo" and (labels or rename):
        raise NerlibError("--measure pampo ignores labels: remove --labels and --rename")
    if predictions and (model != "standard" or lexicon or case):
        raise NerlibError("--predictions cannot be combined with --model, --lexicon or --case")

    name_options = {
        "--measure": measure,
        "--against": against,
        "--labels": labels,
        "--rename": rename,
    }
    name_option = next((option for option, value in name_options.items() if value), None)
    gold = read_gold_corpus(
        corpus,
        prefer_names=bool(name_option or predictions),
        whole_documents=not sentences,
        half=half,
        case=case,
    )
    if gold.is_upos and name_option and not predictions:
        raise NerlibError(
            f"{name_option} applies to names, and {corpus} has none in its MISC column "
            f"(NE=B-PER). Remove {name_option} to score its UPOS tags."
        )
    config = EvaluationConfig(
        measure=measure or "exact",
        labels=labels.replace(",", " ").split(),
        renames=dict(pair.split("=") for pair in rename or ()),
        scenario=scenario,
        tempo_mode=tempo,
        max_errors=errors,
    )
    system = predictions or nerlib.load(model, device=device, lexicon=lexicon)
    baseline = _load_baseline(against, device) if against else None
    report = evaluate_system(system, gold, config, baseline)
    if report.unscored_labels:
        print(f"Not scored: {', '.join(report.unscored_labels)}.", file=sys.stderr)
    _print_tables(report.tables, as_json)


def _load_baseline(name: str, device: str) -> System:
    return Path(name) if Path(name).is_file() else nerlib.load(name, device=device)


def _print_tables(tables: Tables, as_json: bool) -> None:
    if as_json:
        print(json.dumps(tables, ensure_ascii=False, indent=2))
        return
    for title, rows in tables.items():
        if rows:
            print(f"\n{title.capitalize()}")
            print_table([*rows[0]], [tuple(row.values()) for row in rows])
