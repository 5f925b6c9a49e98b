"""The entry of `bp` and of `python -m bp_crossplane`."""

import gc
import sys


def main() -> None:
    # A task makes many objects and few cycles, so a short one need not look for them at all.
    gc.set_threshold(300_000)
    try:
        from bp_crossplane.cli import program
    except KeyboardInterrupt:  # while loading, before anything else could report it
        sys.exit(130)
    try:
        program.main()
    finally:
        gc.freeze()  # or Python would look through them all again as it ends


if __name__ == "__main__":
    main()
