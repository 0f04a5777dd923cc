"""Every built-in method, on schedules short enough for tests."""

from sslbench.paths import CONF_DIR

METHODS = sorted(path.stem for path in (CONF_DIR / "method").glob("*.yaml"))

# Upper limits on the settings of these names.
TO_LEARN = {"iterations": 30, "n_estimators": 20, "max_iter": 2, "depth": 1, "steps": 300}
TO_LEARN |= {"pretraining_epochs": 5, "epochs": 40}
SHORT = TO_LEARN | {"iterations": 10, "n_estimators": 8, "steps": 6}
SHORT |= {"pretraining_epochs": 1, "epochs": 2}


def limited(spec, limits):
    nodes = {"": spec.config, "estimator.": spec.config.get("estimator", {})}
    return spec.changed(
        {
            prefix + key: min(node[key], limit)
            for prefix, node in nodes.items()
            for key, limit in limits.items()
            if node.get(key) is not None
        }
    )
