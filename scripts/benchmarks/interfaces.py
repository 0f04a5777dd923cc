"""Times what users call, each beside a plain program that does the core of the same job.

    python -m scripts.benchmarks.interfaces

Times are CPU seconds of a fresh process and its children, imports included, on one thread each.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator

from scripts.benchmarks.tables import LONG, THREE
from sslbench.paths import REFERENCE_DIR

CSV = """
import numpy as np
from sslbench.data.sources import load_dataset
for name in {tables}:
    table = load_dataset(name)
    known = np.random.default_rng(0).permutation(len(table.labels)) < 200
    label = np.where(known, np.char.add("class ", table.labels.astype(str)), "")
    table.features.assign(label=label).to_csv(f"{{name}}.csv", index=False)
table = load_dataset({long!r})
whole = table.features.assign(label=table.labels)
whole.to_parquet("whole.parquet", index=False)
whole.sample(frac=0.1, random_state=0).to_parquet("tenth.parquet", index=False)
"""
READ = "import pandas as pd; X = pd.read_csv('{name}.csv'); y = X.pop('label'); known = y.notna()\n"
FOREST = READ + (
    "from sklearn.ensemble import RandomForestClassifier\n"
    "X = pd.get_dummies(X); RandomForestClassifier().fit(X[known], y[known]).predict_proba(X)"
)
CATBOOST = READ + (
    "from catboost import CatBoostClassifier\n"
    "from sklearn.model_selection import cross_val_predict\n"
    "model = CatBoostClassifier(thread_count=1, verbose=0); X = pd.get_dummies(X).to_numpy(float)\n"
    "cross_val_predict(model, X[known], y[known]); model.fit(X[known], y[known]).predict_proba(X)"
)
OUR_CLASS = READ + "import sslbench; sslbench.{model}.fit(X, y).predict_proba(X)"
COUNT = "import pandas as pd; pd.read_parquet({path!r}).groupby(['method', 'budget']).size()"

Command = list[str]


def ours(line: str) -> Command:
    return [sys.executable, "-m", "sslbench", *shlex.split(line)]


def python(code: str, **values: object) -> Command:
    return [sys.executable, "-c", code.format(**values)]


def usage(folder: str, *commands: Command) -> tuple[float, float]:
    """CPU seconds, and the peak memory of the largest process in GB (on Linux)."""
    seconds = memory = 0.0
    for command in commands:
        environment = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONWARNINGS": "ignore"}
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
        _, status, used = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"Failed: {shlex.join(command)}")
        seconds, memory = seconds + used.ru_utime + used.ru_stime, max(memory, used.ru_maxrss / 1e6)
    return seconds, memory


def cases() -> Iterator[tuple[str, Command, str, list[Command]]]:
    yield "--help", ours("--help"), "import hydra", [python("import hydra")]
    jobs = "method=sslae seed=[0,1,2] rerun=true"
    singles = [ours(f"{jobs} data={name}") for name in THREE]
    sweep = ours(f"-m {jobs} data={','.join(THREE)} hydra.launcher.n_jobs=1")
    yield "a sweep of sslae, 45 runs", sweep, "a command for each table", singles
    for name in THREE:
        predict = ours(f"predict {name}.csv --target label")
        yield f"predict, {name}", predict, "CatBoost, 5 folds", [python(CATBOOST, name=name)]
        for model, rival, plain in (
            ("SemiSupervisedClassifier('random_forest')", "scikit-learn's forest", FOREST),
            ("SemiSupervisedClassifier('blend')", "scikit-learn's forest", FOREST),
            ("SSLAEClassifier()", "import Lightning", "import pytorch_lightning"),
        ):
            command = python(OUR_CLASS, name=name, model=model)
            yield f"{model}, {name}", command, rival, [python(plain, name=name)]
    count = [python(COUNT, path=str(REFERENCE_DIR / "runs.parquet"))]
    yield "status of the reference", ours(f"status '{REFERENCE_DIR}'"), "count with pandas", count
    for method in ("sslae method.epochs=5", "blend", "label_spreading", "random_forest"):
        tenth, whole = (
            ours(f"method={method} data=file data.path={name}.parquet data.target=label")
            for name in ("tenth", "whole")
        )
        yield f"method={method}, {LONG}", whole, "a tenth of the rows", [tenth]


def main() -> None:
    # A child's peak memory starts at its parent's, so this process imports nothing large.
    print("| Interface | CPU | Memory | Baseline | CPU | Memory |\n|---|--:|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        usage(folder, python(CSV, tables=THREE, long=LONG))
        for title, command, rival, plain in cases():
            used = ("{:.1f} s | {:.2f} GB".format(*usage(folder, *c)) for c in ([command], plain))
            print(f"| {title} | {next(used)} | {rival} | {next(used)} |", flush=True)


if __name__ == "__main__":
    main()
