"""The command line: one module per command, imported only when it runs."""

import io
import logging
import sys
import warnings
from importlib import import_module, metadata

from sslbench.errors import UserError

COMMANDS = ("fetch", "status", "report", "predict", "reproduce")
INTERRUPTED = 130


def main() -> int:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a user's names in an ASCII locale
    arguments = sys.argv[1:]
    if "--version" in arguments:
        print(f"sslbench {metadata.version('sslbench')}")
        return 0
    command = arguments.pop(0) if arguments and arguments[0] in COMMANDS else "run"
    try:
        return import_module(f"sslbench.cli.{command}").main(arguments)
    except (UserError, OSError) as error:
        return complain(error)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED


def complain(error: Exception) -> int:
    print(f"error: {error}", file=sys.stderr)
    return 2
