"""A benchmark of semi-supervised learning on tables with few labels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sslbench.labeling.estimators import SemiSupervisedClassifier, SSLAEClassifier
    from sslbench.study.loading import load_predictions, load_runs

__all__ = ["SSLAEClassifier", "SemiSupervisedClassifier", "load_predictions", "load_runs"]


def __getattr__(name: str) -> Any:
    """These load on first use, so that no command waits for pandas or scikit-learn."""
    if name not in __all__:
        raise AttributeError(f"module 'sslbench' has no attribute '{name}'")
    home = "study.loading" if name.startswith("load_") else "labeling.estimators"
    return getattr(import_module(f"sslbench.{home}"), name)
