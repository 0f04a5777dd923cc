"""With six labels on two moons, the unlabelled rows must help."""

import pytest

from scripts.two_moons import METHODS, beside_control

# Points of accuracy. Only these two follow a moon to its far end.
LEADS = {"label_spreading": 15, "vat": 15}


@pytest.mark.parametrize("name", METHODS)
def test_a_method_beats_its_control_over_ten_seeds(configs, name):
    own, control = beside_control(configs, name)
    assert own.mean() > control.mean() + LEADS.get(name, 1.5)
    assert sum(own > control) > 5
