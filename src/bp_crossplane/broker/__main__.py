"""The entry point of the broker's image, which takes all its settings from the environment."""

import os
import sys

from bp_crossplane.broker.server import serve
from bp_crossplane.broker.settings import read_settings
from bp_crossplane.cluster import connect
from bp_crossplane.errors import BpError

if __name__ == "__main__":
    try:
        serve(read_settings(os.environ), connect())
    except BpError as error:
        sys.stderr.write(f"error: {error}\n")
        sys.exit(error.exit_code)
