import pytest

from sslbench.cli import predict as command


@pytest.fixture
def predict(tmp_path, capsys):
    """With a quick method of the user's own. Returns what was printed."""
    folder = tmp_path / "my_conf" / "method"
    folder.mkdir(parents=True)
    (folder / "linear.yaml").write_text("_target_: sklearn.linear_model.LogisticRegression\n")

    def run(path, *more):
        own = ["--config-dir", folder.parent, "--method", "linear"]
        assert command.main([str(a) for a in (path, "--target", "label", *own, *more)]) == 0
        return capsys.readouterr().out

    return run
