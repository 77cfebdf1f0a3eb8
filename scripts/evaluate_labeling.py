"""Measures what labeling 50 and 500 passages gains on LeNER-Br, and what it costs on general text.

Each run goes through the loop of docs/labeling.md: `nerlib passages` selects from the text of the
training split, the corpus's own labels are written as a Label Studio export, and
`nerlib train finetune` and `nerlib evaluate` do the rest. It prints a Markdown table of mean F1.
"""

import argparse
import io
import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from itertools import product
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from nerlib.cli import app
from nerlib.corpora import Example, read_names
from nerlib.lang.labels import STANDARD_TO_HAREM

# LEGISLACAO, JURISPRUDENCIA and TEMPO are new labels.
_RENAMES = {harem_label: label for label, harem_label in STANDARD_TO_HAREM.items()}
_OLD_LABELS = ("PER", "ORG", "LOC")
_LABELS = (*_OLD_LABELS, "TEMPO", "LEGISLACAO", "JURISPRUDENCIA")
_COLUMNS = ("words", "all", *_LABELS, "general", *(f"general {label}" for label in _OLD_LABELS))


def run_nerlib(*arguments: object) -> str:
    """Run the `nerlib` command in this process, and return its standard output."""
    with redirect_stdout(io.StringIO()) as output:
        app([*map(str, arguments)], standalone_mode=False)
    return output.getvalue()


def annotate_task(task: dict[str, Any], record: Example) -> dict[str, Any]:
    """Return `task` as Label Studio exports it, once it has the gold spans of its `record`."""
    text, offset = task["data"]["text"], task["meta"]["offset"]
    result = []
    for span in record.annotations:
        start, end = max(span.start - offset, 0), min(span.end - offset, len(text))
        if start < end:
            labels = [_RENAMES.get(span.label, span.label)]
            value = {"start": start, "end": end, "text": text[start:end], "labels": labels}
            result.append(
                {"from_name": "label", "to_name": "text", "type": "labels", "value": value}
            )
    return task | {"annotations": [{"result": result, "was_cancelled": False}]}


def run_loop(
    train: Sequence[Example], directory: Path, count: int, selection: str, seed: int
) -> tuple[Path, int]:
    """Select, annotate and fine-tune in `directory`. Return the model and its number of words."""
    texts, tasks, export = (directory / name for name in ("a.jsonl", "tasks.json", "export.json"))
    records = ({"id": index, "text": example.text} for index, example in enumerate(train))
    texts.write_text("".join(json.dumps(record) + "\n" for record in records))
    options = ["--random", "--seed", seed] if selection == "random" else []
    run_nerlib("passages", texts, "--count", count, "--output", tasks, *options)
    annotated = [
        annotate_task(task, train[int(task["meta"]["record_id"])])
        for task in json.loads(tasks.read_bytes())
    ]
    export.write_text(json.dumps(annotated))
    run_nerlib("train", "finetune", export, "--output", directory / "model", "--seed", seed)
    return directory / "model", sum(len(task["data"]["text"].split()) for task in annotated)


def score_model(model: Path | str, domain: Path, general: Path) -> dict[str, float]:
    """Return the F1 of `model` by column. `all` counts a label that the model lacks as missed."""
    # The base model's rules call a date TIME.
    options = ["--rename", "TEMPO=TIME"] if model == "standard" else []
    tables = json.loads(run_nerlib("evaluate", domain, "--model", model, "--json", *options))
    scores = {row["label"].replace("TIME", "TEMPO"): row["f1"] for row in tables["labels"]}
    (overall,) = tables["overall"]
    gold_count = sum(len(example.annotations) for example in read_names(domain))
    precision, recall = overall["precision"], overall["recall"] * overall["mentions"] / gold_count
    scores["all"] = 2 * precision * recall / (precision + recall)
    tables = json.loads(run_nerlib("evaluate", general, "--model", model, "--json"))
    scores |= {f"general {row['label']}": row["f1"] for row in tables["labels"]}
    return scores | {"general": tables["overall"][0]["f1"]}


def print_row(count: int, selection: str, runs: Sequence[dict[str, float]]) -> None:
    """Print the means of `runs` as a row of the table."""
    words, *scores = (fmean(run.get(column, 0) for run in runs) for column in _COLUMNS)
    cells = [count, selection, f"{words:,.0f}", *(f"{score:.1f}" for score in scores)]
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data directory of docs/training.md")
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--counts", type=int, nargs="+", default=[50, 500])
    parser.add_argument("--selections", nargs="+", default=["random", "uncertain"])
    parser.add_argument("--seeds", type=int, default=3, help="the number of runs to average")
    arguments = parser.parse_args()
    corpora = arguments.data / "labelled"
    train = read_names(corpora / "lener-br/train.conll.gz")
    domain = corpora / f"lener-br/{arguments.split}.conll.gz"
    general = corpora / f"uner-bosque/{arguments.split}.jsonl"

    print("| passages | selection |", " | ".join(_COLUMNS), "|")
    print("|---" * (len(_COLUMNS) + 2) + "|")
    print_row(0, "", [score_model("standard", domain, general)])
    for count, selection in product(arguments.counts, arguments.selections):
        runs = []
        for seed in range(arguments.seeds):
            with TemporaryDirectory() as directory:
                model, word_count = run_loop(train, Path(directory), count, selection, seed)
                runs.append(score_model(model, domain, general) | {"words": word_count})
            print(count, selection, f"seed {seed}:", runs[-1], file=sys.stderr)
        print_row(count, selection, runs)


if __name__ == "__main__":
    main()
