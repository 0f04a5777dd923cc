"""Download a table in a child process.

The sources' clients cannot time out, print as they please and create folders on import. A child
process can be ended at a deadline, and takes all of that with it.
"""

import math
import os
import pickle
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from sslbench.data.cache import how_to_supply
from sslbench.data.catalog import Origin
from sslbench.data.restore import WrongTable, restore
from sslbench.errors import UserError

DEFAULT_TIMEOUT = 300  # seconds for one table, with all its attempts


def download_frame(origin: Origin) -> pd.DataFrame:
    """The restored and checked table."""
    timeout = _timeout()
    try:
        return restore(_run_client(origin, timeout), origin)
    except subprocess.TimeoutExpired:
        cause = f"it took over {timeout:g} s (SSLBENCH_DOWNLOAD_TIMEOUT sets the limit)"
    except subprocess.CalledProcessError as error:
        last_words = error.stderr.strip().rpartition("\n")[2]
        cause = last_words or f"the download process ended with status {error.returncode}"
    except WrongTable as error:
        raise UserError(f"Cannot use the download of {origin.name}: {error}.") from error
    raise UserError(f"Cannot download {origin.name}: {cause}.\n{how_to_supply(origin)}")


def _run_client(origin: Origin, timeout: float) -> pd.DataFrame:
    with TemporaryDirectory(prefix="sslbench-") as scratch:
        exchange = Path(scratch, "exchange.pickle")
        exchange.write_bytes(pickle.dumps(origin))
        subprocess.run(
            [sys.executable, "-m", "sslbench.data.clients", exchange],
            capture_output=True,
            check=True,
            text=True,
            timeout=timeout,
        )
        answer = pickle.loads(exchange.read_bytes())
    if isinstance(answer, UserError):
        raise answer
    return answer


def _timeout() -> float:
    text = os.environ.get("SSLBENCH_DOWNLOAD_TIMEOUT") or DEFAULT_TIMEOUT
    seconds = float(pd.to_numeric(text, errors="coerce"))
    if not 0 < seconds < math.inf:
        raise UserError(f"SSLBENCH_DOWNLOAD_TIMEOUT must be a number of seconds, not '{text}'.")
    return seconds
