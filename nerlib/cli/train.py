"""`nerlib train`: fine-tuning, and the steps of a distillation recipe."""

from pathlib import Path
from typing import Annotated

import typer

from nerlib.cli import experiments
from nerlib.cli.command import NerlibCommand
from nerlib.cli.experiments import CorpusFile, DevelopmentFile, ModelOutput, Seed
from nerlib.cli.options import Device, check_installed
from nerlib.cli.terminal import enable_logging
lazy from nerlib.tagger.devices import check_torch_installed, resolve_device
lazy from nerlib.training.distillation.adaptation import adapt_student
lazy from nerlib.training.distillation.export import export_recipe_model
lazy from nerlib.training.distillation.labeling import label_passages
lazy from nerlib.training.distillation.pruning import train_pruned_student
lazy from nerlib.training.distillation.recipe import Recipe
lazy from nerlib.training.distillation.student import train_student
lazy from nerlib.training.distillation.teacher import load_teacher
lazy from nerlib.training.finetuning import finetune_model

app = typer.Typer(
    help="Fine-tune a model, train a network or word vectors, or run the steps of a recipe.",
    no_args_is_help=True,
)
app.command("network")(experiments.train_network)
app.command("vectors", cls=NerlibCommand)(experiments.train_vectors)
app.command("lxner")(experiments.train_lxner)

RecipeFile = Annotated[Path, typer.Argument(help="A TOML recipe.")]
DataDirectory = Annotated[
    Path, typer.Option(help="The directory that the recipe's paths are relative to.")
]
WorkDirectory = Annotated[
    Path, typer.Option(help="A directory for checkpoints and labeled text. Steps resume from it.")
]


@app.command("finetune")
def run_finetuning(
    corpus: CorpusFile,
    output: ModelOutput,
    model: Annotated[str, typer.Option(help="The base model's name or directory.")] = "standard",
    epochs: Annotated[
        int | None, typer.Option(min=1, help="Number of epochs. Default: set by the corpus size.")
    ] = None,
    dev: DevelopmentFile = None,
    replay: Annotated[
        bool, typer.Option(help="Also train on general text, to keep the accuracy on it.")
    ] = True,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Fine-tune a model on a small labeled corpus, which may add new labels."""
    check_torch_installed("fine-tuning")
    disabled = finetune_model(
        corpus,
        output,
        base_model=model,
        epochs=epochs,
        development_path=dev,
        seed=seed,
        device=device,
        replay=replay,
    )
    if disabled.rule_labels:
        rule_labels, hidden_labels = map(", ".join, disabled)
        print(f"The rules for {rule_labels} are disabled: they would hide {hidden_labels}.")
    print(f"Use it with --model {output}")


@app.command("teacher")
def run_teacher_step(
    recipe: RecipeFile, data: DataDirectory, work: WorkDirectory, device: Device = "auto"
) -> None:
    """Recipe step 1: fine-tune the transformer teacher on the gold corpora."""
    _set_up_step()
    load_teacher(Recipe.from_path(recipe, data, work), resolve_device(device))


@app.command("label")
def run_label_step(
    recipe: RecipeFile,
    data: DataDirectory,
    work: WorkDirectory,
    device: Device = "auto",
    workers: Annotated[int, typer.Option(min=1, help="Number of labeling processes.")] = 1,
    worker: Annotated[int, typer.Option(min=0, help="Index of this process, from 0.")] = 0,
) -> None:
    """Recipe step 2: label the gold text and the unlabeled sources with the teacher."""
    _set_up_step()
    label_passages(Recipe.from_path(recipe, data, work), resolve_device(device), worker, workers)


@app.command("student")
def run_student_step(
    recipe: RecipeFile, data: DataDirectory, work: WorkDirectory, device: Device = "auto"
) -> None:
    """Recipe step 3: train the BiLSTM-CNN-CRF student on the teacher's labels."""
    _set_up_step()
    train_student(Recipe.from_path(recipe, data, work), resolve_device(device))


@app.command("narrow")
def run_narrow_step(
    recipe: RecipeFile, data: DataDirectory, work: WorkDirectory, device: Device = "auto"
) -> None:
    """Recipe step 4, optional: prune the student to a smaller, faster network and retrain it."""
    _set_up_step()
    train_pruned_student(Recipe.from_path(recipe, data, work), resolve_device(device))


@app.command("adapt")
def run_adapt_step(
    recipe: RecipeFile, data: DataDirectory, work: WorkDirectory, device: Device = "auto"
) -> None:
    """Recipe step 5, optional: continue training on more labeled text, without the teacher."""
    check_torch_installed("training")
    enable_logging()
    adapt_student(Recipe.from_path(recipe, data, work), resolve_device(device))


@app.command("export")
def run_export_step(
    recipe: RecipeFile,
    data: DataDirectory,
    work: WorkDirectory,
    output: ModelOutput,
    model: Annotated[
        str | None, typer.Option(help="A model defined in the recipe. Default: the first.")
    ] = None,
) -> None:
    """Recipe step 6: calibrate the network's scores, and write a model directory."""
    check_torch_installed("exporting a model")
    export_recipe_model(Recipe.from_path(recipe, data, work), output, model)


def _set_up_step() -> None:
    check_installed("spacy", "torch", "transformers")
    enable_logging()
