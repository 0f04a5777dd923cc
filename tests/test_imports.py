"""Each folder imports only from those before it."""

import re
from pathlib import Path

import pytest

ORDER = ["data", "training", "methods", "study", "analysis", "cli"]


@pytest.mark.parametrize("folder", ORDER)
def test_imports_go_one_way(folder):
    sources = list((Path(__file__).parents[1] / "sslbench" / folder).rglob("*.py"))
    text = "\n".join(path.read_text() for path in sources)
    imported = set(re.findall(r"^\s*(?:from|import) sslbench\.(\w+)", text, re.MULTILINE))
    assert imported
    assert not imported & set(ORDER[ORDER.index(folder) + 1 :])
