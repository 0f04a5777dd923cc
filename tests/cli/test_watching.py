"""The keys `logger` and `trainer`, and what an author hears of their method."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from pytorch_lightning import Callback, Trainer
from tensorboardX.proto.event_pb2 import Event

from sslbench.study.store import METRICS
from sslbench.training.stack import driver

EXAMPLES = Path(__file__).parents[2] / "docs/examples/my_conf"
JOB = "method=sslae", "data=car", "budget=[50,100]", "method.epochs=3", "method.dropout=0.2"


class Recording(Callback):
    losses = []  # noqa: RUF012

    def on_train_epoch_end(self, trainer, _):
        self.losses.append({name: float(loss) for name, loss in trainer.callback_metrics.items()})


class Clipping(Callback):
    def on_after_backward(self, *_): ...


def callback(name):
    return f"trainer.callbacks=[{{_target_:{name}}}]"


def test_watching_shows_the_losses_and_changes_no_score(sslbench, stored, tmp_path):
    sslbench(*JOB)
    before = stored()
    assert not (tmp_path / "results/logs").exists()
    watching = callback(f"{__name__}.Recording"), "trainer.detect_anomaly=true"
    assert "2 done" in sslbench(*JOB, "logger=csv", *watching).out  # the stored runs had no logs
    assert "2 reused" in sslbench(*JOB, "logger=csv").out
    pd.testing.assert_frame_equal(stored()[["variant", *METRICS]], before[["variant", *METRICS]])

    folder = tmp_path / "results/logs/car/sslae,dropout=0.2,epochs=3/paper"
    logs = [pd.read_csv(folder / f"budget={n},seed=0/metrics.csv") for n in (50, 100)]
    assert [log["epoch"].tolist() for log in logs] == [[0, 1, 2]] * 2
    assert logs[0]["val_loss"].is_monotonic_decreasing
    means = sum(logs)[["train_loss", "val_loss"]] / 2
    pd.testing.assert_frame_equal(pd.DataFrame(Recording.losses), means, check_like=True)


def test_tensorboards_last_validation_loss_is_near_the_test_loss(sslbench, stored, tmp_path):
    job = (
        "method=slae",
        "data=car",
        "budget=200",
        "method.reconstruction_weight=0",
        "method.epochs=20",
    )
    sslbench(*job, "logger=tensorboard")
    [path] = tmp_path.glob("results/logs/car/*/paper/*/events.*")
    records, losses = path.read_bytes(), []
    while records:  # a length, a checksum, the event and another checksum
        size = int.from_bytes(records[:8], "little")
        values = Event.FromString(records[12 : 12 + size]).summary.value
        losses += [value.simple_value for value in values if value.tag == "val_loss"]
        records = records[16 + size :]
    assert len(losses) == stored()["epochs"].item()
    assert losses[-1] == pytest.approx(stored()["log_loss"].item(), rel=0.1)


def test_a_stack_has_one_trainer(sslbench, monkeypatch):
    trainers, fit = [], Trainer.fit
    monkeypatch.setattr(Trainer, "fit", lambda self, *a: trainers.append(self) or fit(self, *a))
    monkeypatch.setattr(driver, "HANDOVER_SECONDS", 0)
    sslbench("method=slae", "data=car", "method.patience=1", "method.learning_rate=0.1")
    assert len(trainers) > len(set(trainers)) == 1


def test_precision_makes_a_variant(sslbench, stored):
    for precision in ("32", "bf16-mixed"):
        sslbench(*JOB[:2], "budget=50", JOB[3], f"trainer.precision={precision}")
    assert stored()["variant"].tolist() == ["epochs=3", "epochs=3,trainer.precision=bf16-mixed"]
    assert 1e-6 < abs(stored()["log_loss"].diff()[1]) < 0.02


def test_a_profiler_reports_the_stacks_parts(sslbench, tmp_path):
    profiler = "{_target_:pytorch_lightning.profilers.SimpleProfiler,dirpath:.,filename:times}"
    sslbench(*JOB, f"trainer.profiler={profiler}")
    assert "[Stack]optimizer_step" in (tmp_path / "fit-times.txt").read_text()


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("logger=wandb", "csv or tensorboard"),
        ("trainer.precison=bf16", "Did you mean 'precision'"),
        ("trainer.max_epochs=3", "method.epochs"),
        ("trainer.precision=16-mixed", "32-true or bf16-mixed"),
        (callback(f"{__name__}.Clipping"), "cannot use on_after_backward"),
        (callback("pytorch_lightning.callbacks.ModelCheckpoint"), "cannot save it"),
        (callback("pytorch_lightning.callbacks.Timer,duration:{seconds:0}"), "cannot stop it"),
    ],
)
def test_a_setting_that_cannot_act_gives_no_score(sslbench, argument, message):
    outcome = sslbench(*JOB, argument)
    assert outcome.status and message in outcome.out + outcome.err
    assert "auprc_macro" not in outcome.out


@pytest.mark.parametrize(
    ("keep_best", "message"), [(False, "diverged in epoch 2"), (True, "not finite in epoch 2")]
)
def test_an_author_gets_their_warnings_and_the_epoch_of_divergence(
    sslbench, tmp_path, keep_best, message
):
    folder = shutil.copytree(EXAMPLES, tmp_path / "mine") / "method"
    lines = [
        "import warnings; warnings.warn('few rows')",
        "rows = batch.x * (float('nan') if batch.epoch == 2 else 1)",
    ]
    source = (folder / "noisy_student.py").read_text().replace("steps=25", "steps=1")
    source = source.replace("epochs=12", f"epochs=4, keep_best={keep_best}")
    (folder / f"loud_{keep_best}.py").write_text(
        source.replace("rows = batch.unlabeled", "; ".join(lines))
    )
    job = (
        "method=noisy_student",
        f"method._target_=loud_{keep_best}.NoisyStudent",
        "data=car",
        "budget=50",
    )
    printed = sslbench("--config-dir", folder.parent, *job, "+method.uses_validation=true").out
    assert message in printed
    assert printed.count("UserWarning: few rows") == 1
