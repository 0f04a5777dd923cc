"""The baseline for what no other program does: sslbench 0.4.0, from the git history."""

import subprocess
import tarfile
from io import BytesIO
from pathlib import Path

ROOT = Path(__file__).parents[2]
COMMIT = "bf67f26"


def unpack_release(folder: Path) -> Path:
    archive = subprocess.check_output(["git", "archive", COMMIT], cwd=ROOT)
    with tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(folder, filter="tar")
    return folder
