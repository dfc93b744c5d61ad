"""`python -m benchmarks [NAME...]` runs the `main()` of each benchmark named, or of all."""

import argparse
import ast
import subprocess
import sys
from pathlib import Path


def _has_main(path: Path) -> bool:
    """Look without importing, since a benchmark may need a peer that is not installed."""
    return any(isinstance(node, ast.FunctionDef) and node.name == "main" for node in ast.parse(path.read_bytes()).body)


def run() -> None:
    known = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if _has_main(path))
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Print benchmarks as Markdown tables.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"one of {', '.join(known)}; all by default")
    names = parser.parse_args().names or known
    if unknown := [name for name in names if name not in known]:
        parser.error(f"there is no benchmark {unknown[0]!r}; choose from {', '.join(known)}")
    for name in names:
        print(f"## {name}\n", flush=True)
        # A process for each, so that none inherits another's memory or caches.
        subprocess.run([sys.executable, "-c", f"from benchmarks.{name} import main; main()"], check=True)
        print()


if __name__ == "__main__":
    run()
