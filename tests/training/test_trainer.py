import re

import pytest
import torch

from nerlib.training import progress
from nerlib.training.trainer import OptimizationConfig, fit_model


def fit_linear_model(model, config, **options):
    return fit_model(
        model,
        [torch.optim.SGD(model.parameters(), config.learning_rate)],
        config,
        create_batches=lambda _: [torch.ones(1)] * 2,
        compute_loss=lambda batch, _: model(batch).sum(),
        seed=0,
        **options,
    )


def test_early_stopping_restores_best_epoch():
    model, scores, biases = torch.nn.Linear(1, 1), iter([0.1, 0.5, 0.4, 0.5, 0.9]), []

    def evaluate():
        biases.append(model.bias.item())
        return {"f1": next(scores)}

    config = OptimizationConfig(epochs=5, learning_rate=0.1, decay=0, patience=2)
    history = fit_linear_model(model, config, evaluate=evaluate)
    assert len(history) == len(set(biases)) == 4
    assert model.bias.item() == biases[1]


@pytest.mark.parametrize(("interval_seconds", "steps"), [(0, range(1, 5)), (3600, [4])])
def test_progress_counts_steps_of_all_epochs(capsys, monkeypatch, interval_seconds, steps):
    monkeypatch.setattr(progress, "_REPORT_INTERVAL_SECONDS", interval_seconds)
    fit_linear_model(torch.nn.Linear(1, 1), OptimizationConfig(epochs=2, learning_rate=0.1))
    stderr = capsys.readouterr().err
    reports = re.findall(r"(?m)^training: (\d) of 4 steps \((\d+)%\), \d\d:\d\d left$", stderr)
    assert set(reports) == {(str(step), str(25 * step)) for step in steps}
    assert "\r" not in stderr
