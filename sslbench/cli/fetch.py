"""`sslbench fetch`: fill the data cache, so that later commands need no network."""

import argparse
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from sslbench.errors import Skip, UserError

if TYPE_CHECKING:
    from sslbench.data.catalog import Origin

PARALLEL_DOWNLOADS = 4


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="sslbench fetch",
        description="Download datasets into the cache, which SSLBENCH_DATA_DIR names.",
    )
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="a dataset of the catalogue, openml:<id> or pmlb:<name> (default: the study's)",
    )
    return int(bool(fetch_all(parser.parse_args(arguments).names)))


def fetch_all(names: list[str]) -> list[str]:
    """Returns the names of those that failed."""
    # Imported here so that --help need not wait for pandas.
    from sslbench.data import cache, sources
    from sslbench.data.catalog import catalog

    def attempt(origin: "Origin") -> Path | Exception:
        try:
            return sources.fetch(origin)
        except (UserError, OSError) as error:
            return error

    wanted = dict.fromkeys(names) or [d.name for d in catalog().values() if d.study == "sslae"]
    origins = [sources.origin_of(name) for name in wanted]  # a typo shows before any download
    tally: Counter[str] = Counter()
    failed = []
    with ThreadPoolExecutor(PARALLEL_DOWNLOADS) as pool:
        for origin, outcome in zip(origins, pool.map(attempt, origins), strict=True):
            if isinstance(outcome, Path):
                status = "ready"
                detail = " (bundled)" if outcome.parent == sources.BUNDLED_DIR else ""
            else:
                # Nobody can fetch a dataset with no public copy: it fails only if asked by name.
                status = "skipped" if isinstance(outcome, Skip) and not names else "failed"
                detail = f": {outcome}"
            tally[status] += 1
            failed += [origin.name] * (status == "failed")
            print(
                f"[{tally.total()}/{len(origins)}] {origin.name} {status}{detail}",
                file=sys.stderr if status == "failed" else sys.stdout,
                flush=True,
            )
    counts = ", ".join(f"{count} {status}" for status, count in tally.items())
    print(f"{counts}. The cache is {cache.folder()}")
    return failed
