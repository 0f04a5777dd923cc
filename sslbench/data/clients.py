"""Ask OpenML, PMLB or UCI for a table. `download.py` runs this module as a child process.

Each reader returns the source's table with the class in the column `target`. It raises
`UserError` when asking again cannot help.
"""

import io
import os
import pickle
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from urllib.request import urlopen
from zipfile import ZipFile

import pandas as pd

from sslbench.data.catalog import Origin
from sslbench.data.restore import TARGET
from sslbench.errors import UserError, suggestion

UCI_URL = "https://archive.ics.uci.edu/static/public"
PAUSES = (0.5, 2.0)  # seconds before the second and the third attempt
OPENML_BUSY = 107  # the API's error code for an overloaded database


def read_openml(origin: Origin) -> pd.DataFrame:
    import openml
    from openml.exceptions import OpenMLPrivateDatasetError, OpenMLServerException

    openml.config.server = os.environ.get("SSLBENCH_OPENML_URL") or openml.config.server
    openml.config.set_retry_policy("human", n_retries=1)  # `read` retries for every source
    try:
        dataset = openml.datasets.get_dataset(str(origin.id), force_refresh_cache=True)
    except (OpenMLServerException, OpenMLPrivateDatasetError) as error:
        if getattr(error, "code", None) == OPENML_BUSY:
            raise
        reason = error.message.removesuffix(" - None")  # the client's word for no details
        raise UserError(f"OpenML refuses dataset {origin.id}: {reason}. Check its id.") from error
    if dataset.format.lower() == "sparse_arff":
        raise UserError(f"OpenML dataset {origin.id} is sparse. Choose a dense version of it.")

    frame: pd.DataFrame = dataset.get_data()[0]  # less the row id and the ignored columns
    target = origin.target or dataset.default_target_attribute
    if target not in frame:
        problem = f"has no column '{target}'" if target else "names no class column"
        hint = suggestion(target or "", frame.columns) or " Choose one with data.target=COLUMN."
        raise UserError(f"OpenML dataset {origin.id} {problem}.{hint}")
    return frame.rename(columns={TARGET: f"{TARGET}_feature", target: TARGET})


def read_pmlb(origin: Origin) -> pd.DataFrame:
    import pmlb

    pmlb.pmlb.GITHUB_URL = os.environ.get("SSLBENCH_PMLB_URL") or pmlb.pmlb.GITHUB_URL
    if origin.id not in pmlb.classification_dataset_names:
        hint = suggestion(str(origin.id), pmlb.classification_dataset_names)
        raise UserError(f"PMLB has no classification dataset '{origin.id}'.{hint}")
    return pmlb.fetch_data(origin.id, dropna=False)


def read_uci(origin: Origin) -> pd.DataFrame:
    base = os.environ.get("SSLBENCH_UCI_URL") or UCI_URL
    with urlopen(f"{base}/{origin.id}/{origin.archive}") as response:
        archive = ZipFile(io.BytesIO(response.read()))
    return parse_rows(archive.read(origin.member), origin.header)


def parse_rows(content: bytes, header: Sequence[str], separator: str = ",") -> pd.DataFrame:
    """The rows of a UCI data file or of an ARFF file, less declarations and comments."""
    rows = [line for line in content.splitlines() if not line.lstrip().startswith((b"@", b"%"))]
    return pd.read_csv(
        io.BytesIO(b"\n".join(rows)), sep=separator, header=None, na_values="?"
    ).set_axis(list(header), axis=1)


READERS = {"openml": read_openml, "pmlb": read_pmlb, "uci": read_uci}


def read(origin: Origin) -> pd.DataFrame:
    if origin.source not in READERS:
        raise UserError(f"Cannot download from '{origin.source}'. Use {', '.join(READERS)}.")
    for pause in PAUSES:
        try:
            return READERS[origin.source](origin)
        except UserError:
            raise
        except Exception:  # the clients share no class of network errors
            time.sleep(pause)
    return READERS[origin.source](origin)


def brief_cause(error: BaseException) -> str:
    """The innermost OSError says "Connection refused" where its wrappers run to a paragraph."""
    chain = [error]
    while inner := chain[-1].__cause__ or chain[-1].__context__:
        chain.append(inner)
    cause = next((each for each in reversed(chain) if isinstance(each, OSError)), error)
    return f"{type(cause).__name__}: {cause}".partition("\n")[0].rstrip(".")


def main(exchange: Path) -> None:
    """Replace the pickled Origin in `exchange` by its table, or by the user's mistake."""
    # Importing openml creates its folders under these.
    for variable in ("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "OPENML_CACHE_DIR"):
        os.environ[variable] = str(exchange.parent)
    origin = pickle.loads(exchange.read_bytes())
    try:
        exchange.write_bytes(pickle.dumps(read(origin)))
    except UserError as error:
        exchange.write_bytes(pickle.dumps(error))
    except Exception as error:
        sys.exit(f"{len(PAUSES) + 1} attempts at {origin.source} failed ({brief_cause(error)})")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
