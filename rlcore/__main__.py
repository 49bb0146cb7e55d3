"""`python -m rlcore`, which is the same as `rlcore`."""

import sys

from rlcore.cli import main

if __name__ == "__main__":
    sys.exit(main())
