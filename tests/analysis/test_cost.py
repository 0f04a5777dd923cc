from sslbench.analysis.sections.cost import cost
from tests.analysis.made_up import evidence_of, runs


def test_times_that_are_not_a_cpus_are_named(tmp_path):
    grids = runs("x", 0.5), runs("old", 0.6, device=None), runs("net", 0.7, device="cuda")
    _, wall, gpu = [b for b in cost(evidence_of(tmp_path, *grids)).blocks if isinstance(b, str)]
    assert "wall times" in wall and wall.endswith("those of old.")
    assert "GPU" in gpu and gpu.endswith("those of net.")
