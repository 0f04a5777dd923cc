"""Where the package's files are, and how to write a file safely."""

import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

CONF_DIR = Path(__file__).parent / "conf"
REFERENCE_DIR = Path(__file__).parent / "reference"  # in a clone, a link to results/reference
TIMING_DIR = REFERENCE_DIR / "timing"  # a few runs of every method, all on one processor


@contextmanager
def atomic_write(path: Path, private_as: Sequence[Path] = ()) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only once it is complete and on disk.

    Other users get no permission that they lack for one of the files `private_as`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        if private_as:
            _create_private(scratch, [file.stat() for file in private_as if file.exists()])
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def _create_private(path: Path, sources: Sequence[os.stat_result]) -> None:
    path.touch()
    created = path.stat()
    mode = created.st_mode & 0o777
    for source in sources:
        # To the source, the members of another group are among the others.
        group = source.st_mode if source.st_gid == created.st_gid else source.st_mode << 3
        mode &= 0o700 | group & 0o070 | source.st_mode & 0o007
    if mode != created.st_mode & 0o777:  # a file system without permissions may refuse `chmod`
        path.chmod(mode)
