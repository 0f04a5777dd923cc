"""TabNet at 50 labels with the library's dropped batch, and with the paper's shorter pretraining.

python -m scripts.findings.tabnet_gap
"""

import math
from dataclasses import replace

from sslbench.data.sources import load_dataset
from sslbench.methods.tabnet import PretrainedTabNet, TabNet
from sslbench.paths import REFERENCE_DIR
from sslbench.study.configs import Configs
from sslbench.study.runner import run_job
from sslbench.study.store import Store
from sslbench.training.epochs import labeled_batches
from sslbench.training.stage import Stage

# The seconds that pretraining adds to those of `tabnet`, at 500 labels in the paper's Table 8.
PRETRAINING_SHARE = (38.54 - 16.06) / 16.06


class WholeBatches(TabNet):
    """The classifier drops its short last batch, as the library's does by default."""

    def stages(self) -> list[Stage]:
        *pretraining, last = super().stages()
        batches = labeled_batches(self.batch_size, min_size=self.batch_size)
        return [*pretraining, replace(last, batches=batches)]


class PretrainedWholeBatches(WholeBatches, PretrainedTabNet):
    pass


def main() -> None:
    configs = Configs.standalone()
    runs = Store(REFERENCE_DIR).read().query("status == 'ok' and seed == 0")
    steps = PRETRAINING_SHARE * runs.query("method == 'tabnet' and budget == 500")["steps"].mean()
    print(f"The paper's pretraining took as long as {steps:.0f} steps.")

    def score(*overrides: str) -> float:
        config = configs.compose([*overrides, "budget=50"])
        job = configs.job(config, config.hydra.runtime.choices)
        [row] = run_job(job, load_dataset(job.data_name))
        return 100 * row["auprc_paper"]

    tables = runs.query("method == 'tabnet_self' and budget == 50").set_index("data")
    size = configs.defaults("method", "tabnet")["batch_size"]
    epochs = steps * size / (tables["n_labeled"] + tables["n_unlabeled"])
    for method, target in {"tabnet": WholeBatches, "tabnet_self": PretrainedWholeBatches}.items():
        scores = [
            score(
                f"method={method}",
                f"method._target_={__spec__.name}.{target.__name__}",
                f"data={data}",
                *[f"method.pretraining_epochs={math.ceil(length)}"] * (method == "tabnet_self"),
            )
            for data, length in epochs.items()
        ]
        print(f"{method}: {sum(scores) / len(scores):.1f}", flush=True)


if __name__ == "__main__":
    main()
