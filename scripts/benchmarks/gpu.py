"""Wall time and scores of a dataset's runs on a GPU, beside one CPU core.

    python -m scripts.benchmarks.gpu [METHOD...]

The CPU's side runs meanwhile on the other cores. Imports and CUDA's start are not timed.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context

import pandas as pd

from scripts.benchmarks.methods import BUDGETS
from sslbench.cli.console import say
from sslbench.data.protocol import Protocol
from sslbench.data.sources import load_dataset
from sslbench.methods.configs import MethodConfigs
from sslbench.study.job import Job, Setup
from sslbench.study.runner import run_job
from sslbench.study.sweep.placement import local_workers

# A method, a dataset, and the number of seeds.
CASES = (
    ("sslae", "abalone", 10),
    ("sslae", "mfeat_factors", 10),
    ("vime_semi", "satimage", 10),
    ("mean_teacher", "satimage", 10),
    ("tabnet", "satimage", 10),
    ("ft_transformer", "satimage", 1),
    ("tab_transformer", "german", 1),
    ("tabm", "satimage", 1),
)


def timed(method: str, data: str, n_seeds: int, device: str) -> tuple[float, pd.Series]:
    configs, table = MethodConfigs.standalone(), load_dataset(data)

    def compute(name: str, runs: tuple[tuple[int, int], ...]) -> pd.DataFrame:
        setup = Setup(configs.method(name), "paper", Protocol(), device=device)
        return pd.DataFrame(run_job(Job(data, {}, setup, runs), table))

    compute("slae", ((50, 0),))  # imports the engine and starts CUDA before the clock does
    started = time.perf_counter()
    runs = compute(method, tuple(product(BUDGETS, range(n_seeds))))
    if errors := set(runs["error"]) - {""}:
        raise SystemExit(f"{method} on {device}: {errors}")
    return time.perf_counter() - started, 100 * runs.set_index(["budget", "seed"])["auprc_macro"]


def main() -> None:
    cases = [case for case in CASES if case[0] in sys.argv[1:] or not sys.argv[1:]]
    with ProcessPoolExecutor(max(local_workers() - 1, 1), get_context("spawn")) as pool:
        on_cpu = [pool.submit(timed, *case, "cpu") for case in cases]
        for (method, data, n_seeds), future in zip(cases, on_cpu, strict=True):
            gpu, scores = timed(method, data, n_seeds, "cuda")
            cpu, baseline = future.result()
            lead = (scores - baseline).dropna()
            say(
                f"{method} on {data}, {len(lead)} runs: CPU {cpu:.1f} s, GPU {gpu:.1f} s, "
                f"{cpu / gpu:.1f}×; macro AUPRC {lead.mean():+.2f} ± {lead.sem():.2f}"
            )


if __name__ == "__main__":
    main()
