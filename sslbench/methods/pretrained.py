"""Finds a method's pretrained weights, in a folder or on the Hugging Face hub.

Two settings name them: `weights` is the folder or the hub's repository, and `checkpoint` the file.
"""

import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sslbench.errors import UserError

ON_THE_HUB = "hf://"


def checkpoint_file(weights: str, checkpoint: str) -> Path:
    """Downloads it, unless it is in a folder or in the hub's cache."""
    if not weights.startswith(ON_THE_HUB):
        path = Path(weights).expanduser() / checkpoint
        if not path.is_file():
            raise UserError(f"The folder of weights '{weights}' has no file '{checkpoint}'.")
        return path
    from huggingface_hub import hf_hub_download, try_to_load_from_cache  # comes with the extra

    repository = weights.removeprefix(ON_THE_HUB)
    try:
        cached = try_to_load_from_cache(repository, checkpoint)
        return Path(cached if isinstance(cached, str) else hf_hub_download(repository, checkpoint))
    except Exception as error:  # the client's errors have no common base
        cause = " ".join(str(error.__cause__ or error).split())
        raise UserError(
            f"Cannot download {checkpoint} from {weights}. Put it into a folder, and name that "
            f"in SSLBENCH_WEIGHTS_DIR. The cause: {cause}"
        ) from None


def fetch_weights(config: Mapping[str, Any]) -> list[Path]:
    """The files that a method's config names, so that its runs need no network."""
    return [checkpoint_file(*named) for named in _checkpoints(config)]


def checksums(config: Mapping[str, Any]) -> Iterator[str]:
    """Of the files in folders, which a user may replace. Those on the hub have dated names."""
    for weights, checkpoint in _checkpoints(config):
        if not weights.startswith(ON_THE_HUB):
            with checkpoint_file(weights, checkpoint).open("rb") as file:
                yield hashlib.file_digest(file, "sha256").hexdigest()[:12]


def _checkpoints(config: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    # A user's own class may mean something else by these settings.
    if str(config.get("_target_")).startswith("sslbench.") and "checkpoint" in config:
        yield str(config["weights"]), str(config["checkpoint"])
    for value in config.values():
        if isinstance(value, Mapping):
            yield from _checkpoints(value)
