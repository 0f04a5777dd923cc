"""Fits a method, and checks what its models predict after pickling."""

import pickle

import numpy as np


def predictions(spec, problems, features, device="cpu"):
    fits = list(spec.build(device).fit(problems))
    assert len(fits) == len(problems)
    models = {fit.problem: pickle.loads(pickle.dumps(fit.model)) for fit in fits}
    found = [models[problem].predict_proba(features) for problem in problems]
    for probabilities, problem in zip(found, problems, strict=True):
        assert probabilities.shape == (len(features), problem.n_classes)
        assert (probabilities >= 0).all()
        np.testing.assert_allclose(probabilities.sum(1), 1, atol=1e-5)
    return found
