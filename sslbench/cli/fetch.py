"""`sslbench fetch`: fill the data cache, so that later commands need no network."""

import argparse
import sys
from collections import Counter

from sslbench.errors import Skip, UserError
from sslbench.paths import CONF_DIR


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="sslbench fetch",
        description="Download datasets into the cache, which SSLBENCH_DATA_DIR names.",
    )
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="a dataset of the catalogue, openml:<id> or pmlb:<name> (default: the study's), "
        "or a method with pretrained weights",
    )
    names = parser.parse_args(arguments).names
    methods = [name for name in names if (CONF_DIR / "method" / f"{name}.yaml").exists()]
    tables = [name for name in names if name not in methods]
    failed = fetch_all(tables) if tables or not methods else []
    return int(bool(failed + [name for name in methods if not _fetch_method(name)]))


def fetch_all(names: list[str], *, deadline: float | None = None, quiet: bool = False) -> list[str]:
    """Download the tables that are not on disk, and return the names of those that failed.

    Downloads end at `deadline`, a `time.time()`. `quiet` omits the tables that were on disk.
    """
    # Imported here so that --help need not wait for pandas.
    from sslbench.data import cache, sources
    from sslbench.data.catalog import catalog
    from sslbench.data.download import download_all

    wanted = dict.fromkeys(names) or [d.name for d in catalog().values() if d.study == "sslae"]
    origins = [sources.origin_of(name) for name in wanted]  # a typo shows before any download
    statuses: dict[str, str] = {}

    def record(name: str, status: str, detail: str = "", *, show: bool = True) -> None:
        statuses[name] = status
        if show:
            stream = sys.stderr if status == "failed" else sys.stdout
            line = f"[{len(statuses)}/{len(origins)}] {name} {status}{detail}"
            print(line, file=stream, flush=True)

    for origin in origins:
        try:
            if path := sources.local_copy(origin):
                cache.read(path, origin)
                detail = " (bundled)" if path.parent == sources.BUNDLED_DIR else ""
                record(origin.name, "ready", detail, show=not quiet)
        except (UserError, OSError) as error:
            # A dataset with no public copy is a failure only if it was asked for by name.
            status = "skipped" if isinstance(error, Skip) and not names else "failed"
            record(origin.name, status, f": {error}")
    missing = [origin for origin in origins if origin.name not in statuses]
    for origin, outcome in download_all(missing, deadline):
        try:
            if isinstance(outcome, UserError):
                raise outcome
            cache.write(outcome, origin)
            record(origin.name, "ready")
        except (UserError, OSError) as error:
            record(origin.name, "failed", f": {error}")
    if missing or not quiet:
        counts = ", ".join(f"{n} {status}" for status, n in Counter(statuses.values()).items())
        print(f"{counts}. The cache is {cache.folder()}", flush=True)
    return [origin.name for origin in origins if statuses[origin.name] == "failed"]


def _fetch_method(name: str) -> bool:
    from sslbench.methods.configs import MethodConfigs
    from sslbench.methods.pretrained import fetch_weights

    try:
        files = fetch_weights(MethodConfigs.standalone().method(name).config)
    except UserError as error:
        print(f"{name} failed: {error}", file=sys.stderr)
        return False
    print(f"{name} ready: {', '.join(map(str, files)) or 'it has no pretrained weights'}")
    return True
