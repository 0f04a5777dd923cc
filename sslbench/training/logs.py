"""Where one run's losses are written, by Lightning's loggers."""

import shutil
import time
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

LOGGERS = {"csv": "CSVLogger", "tensorboard": "TensorBoardLogger"}
WRITE_SECONDS = 10.0


@dataclass
class Log:
    kind: str  # a key of LOGGERS
    folder: Path
    epochs: list[dict[str, float]] = field(default_factory=list)
    written: float = field(default_factory=time.monotonic)

    def open(self, lightning: str = "pytorch_lightning") -> Any:
        """A logger that starts with an empty folder."""
        shutil.rmtree(self.folder, ignore_errors=True)
        logger = getattr(import_module(f"{lightning}.loggers"), LOGGERS[self.kind])
        return logger(self.folder, name="", version="")

    def add(self, epoch: dict[str, float]) -> None:
        self.epochs.append(epoch)
        if time.monotonic() > self.written + WRITE_SECONDS:
            self.write()

    def write(self) -> None:
        """Writes all epochs anew, so that a stack of hundreds of runs keeps no file open."""
        logger = self.open()
        for step, epoch in enumerate(self.epochs):
            logger.log_metrics(epoch, step)
        logger.finalize("success")
        self.written = time.monotonic()
