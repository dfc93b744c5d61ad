"""`python -m derivations` is the `regproof` command."""

import sys

from derivations.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
