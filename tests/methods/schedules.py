"""Every built-in method, on schedules short enough for tests."""

import yaml

from sslbench.methods.revisions import install_command
from sslbench.paths import CONF_DIR

FILES = sorted((CONF_DIR / "method").glob("*.yaml"))
METHODS = [path.stem for path in FILES if not install_command(yaml.safe_load(path.read_bytes()))]

# Upper limits on the settings of these names.
TO_LEARN = {"iterations": 30, "n_estimators": 20, "max_iter": 2, "depth": 1, "steps": 300}
TO_LEARN |= {"pretraining_epochs": 5, "epochs": 40, "n_members": 2}
SHORT = TO_LEARN | {"iterations": 10, "n_estimators": 8, "steps": 6}
SHORT |= {"pretraining_epochs": 1, "epochs": 2}


def limited(spec, limits, trained_checkpoint=True):
    nodes = {"": spec.config, "estimator.": spec.config.get("estimator", {})}
    for prefix in (prefix for prefix, node in nodes.items() if "checkpoint" in node):
        from tests.methods.tiny_tabicl import tiny_weights

        weights = tiny_weights() if trained_checkpoint else tiny_weights(steps=0)
        spec = spec.changed({f"{prefix}weights": weights})
        limits = limits | {"n_estimators": 2}
    return spec.changed(
        {
            prefix + key: min(node[key], limit)
            for prefix, node in nodes.items()
            for key, limit in limits.items()
            if node.get(key) is not None
        }
    )
