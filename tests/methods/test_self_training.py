from unittest import mock

import numpy as np
import pytest
from hydra.utils import instantiate

from tests.methods.schedules import METHODS, limited
from tests.tables import learnable, problems_of


@pytest.mark.parametrize("name", [name for name in METHODS if name.endswith("_self_training")])
def test_it_equals_scikit_learns_with_one_fit_less(configs, name):
    spec = limited(configs.method(name), {"iterations": 15, "n_estimators": 15})
    spec = spec.changed({"max_iter": 100, "threshold": 0.8})
    [problem] = problems_of(learnable(300, n_classes=2), [80], needs=spec.needs)
    rows = np.r_[problem.labeled, problem.unlabeled]
    keys = "_target_", "estimator", "threshold", "max_iter"
    plain = instantiate({key: spec.config[key] for key in keys})
    plain.estimator.set_params(random_state=problem.seed)
    plain.fit(problem.features[rows], problem.labels[rows])
    assert plain.termination_condition_ == "no_change"

    library = type(plain.estimator)
    with mock.patch.object(library, "fit", autospec=True, side_effect=library.fit) as fits:
        [fit] = spec.build().fit([problem])
    assert fits.call_count == plain.n_iter_
    np.testing.assert_array_equal(
        fit.model.predict_proba(problem.features), plain.predict_proba(problem.features)
    )
