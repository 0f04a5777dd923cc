"""Do the unlabelled rows help where they must? Two moons of 1,000 points, with six labels.

    python -m scripts.two_moons vat label_spreading

Each method runs beside its control on the same ten draws of labels, with no validation rows.
"""

import argparse

import numpy as np
import pandas as pd
from sklearn.datasets import make_moons

from sslbench.cli.console import show_table
from sslbench.data.problem import pose
from sslbench.data.protocol import Protocol
from sslbench.data.splits import split
from sslbench.data.table import Table
from sslbench.methods.spec import MethodSpec
from sslbench.study.configs import Configs

METHODS = ("label_spreading", "vat", "mixmatch", "ict", "mean_teacher", "fixmatch")


def accuracies(spec: MethodSpec) -> np.ndarray:
    """Test accuracy in percent for each seed."""
    points, labels = make_moons(1000, noise=0.1, random_state=0)
    table = Table("two_moons", pd.DataFrame(points), labels, ("upper", "lower"))
    splits = [split(table, Protocol(validation_share=0), 6, seed) for seed in range(10)]
    encoders = dict(pose(table, splits, spec.needs))
    found = np.zeros(len(splits))
    for fit in spec.build().fit(list(encoders)):
        test = splits[fit.problem.seed].test
        features = encoders[fit.problem].transform(table.features.take(test))
        found[fit.problem.seed] = np.mean(
            fit.model.predict_proba(features).argmax(1) == labels[test]
        )
    return 100 * found


def beside_control(configs: Configs, name: str) -> tuple[np.ndarray, np.ndarray]:
    method = configs.method(name)
    control = configs.control(method)
    if control is None:
        raise SystemExit(f"{name} has no control.")
    return accuracies(method), accuracies(control)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=METHODS)
    rows = []
    for name in parser.parse_args().methods:
        own, control = beside_control(Configs.standalone(), name)
        leads = own - control
        lead = f"{leads.mean():+.1f} ± {leads.std(ddof=1) / len(leads) ** 0.5:.1f}"
        rows.append([name, f"{own.mean():.1f}", f"{control.mean():.1f}", lead, str(sum(leads > 0))])
    show_table(["method", "accuracy", "control", "lead ± standard error", "seeds ahead"], rows)


if __name__ == "__main__":
    main()
