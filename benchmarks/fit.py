"""`regproof fit` against pandas and statsmodels, from a CSV file to the printed result. Each run is a new process."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.timing import RACE_HEADER, print_table, race

OURS = "import sys; from derivations.cli.main import main; sys.exit(main())"
PEER = """
import sys, pandas, statsmodels.formula.api as smf
path, formula, model = sys.argv[1:]
print(getattr(smf, model)(formula, pandas.read_csv(path)).fit().summary())
"""
NUMBERS = " + ".join(f"x{j}" for j in range(9))
MIXED = " + ".join(f"x{j}" for j in range(7)) + " + group"
JOBS = [  # name, rows, file, formula, our options, the peer's model
    ("100 rows", 100, "numbers", f"y ~ {NUMBERS}", [], "ols"),
    ("a million rows, 10 columns of numbers", 10**6, "numbers", f"y ~ {NUMBERS}", [], "ols"),
    ("the same with --json", 10**6, "numbers", f"y ~ {NUMBERS}", ["--json"], "ols"),
    ("a million rows, with a factor and gaps", 10**6, "mixed", f"y ~ {MIXED}", [], "ols"),
    ("the same, logistic", 10**6, "mixed", f"event ~ {MIXED}", ["--family", "logit"], "logit"),
]


def write_data(path: Path, rows: int, kind: str) -> None:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 9)), columns=[f"x{j}" for j in range(9)])
    frame["y"] = frame.sum(axis=1) + rng.normal(size=rows)
    if kind == "mixed":
        frame = frame.drop(columns=["x7", "x8"])
        frame["group"] = rng.choice(["north", "south", "east", "west"], rows)
        frame["event"] = (frame["y"] > 0).astype(int)
        frame["x0"] = frame["x0"].where(rng.random(rows) > 0.01)
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame.round(6)), path)


def races(folder: Path) -> Iterator[list[str]]:
    # Both sides get cached bytecode, as after an ordinary install.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}

    def run(*arguments: str) -> None:
        subprocess.run([sys.executable, "-c", *arguments], env=environment, stdout=subprocess.DEVNULL, check=True)

    for name, rows, kind, formula, options, model in JOBS:
        path = folder / f"{kind}-{rows}.csv"
        if not path.exists():
            write_data(path, rows, kind)
        ours = partial(run, OURS, "fit", str(path), formula, *options)
        yield race(name, "pandas + statsmodels", ours, partial(run, PEER, str(path), formula, model), rounds=3)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(RACE_HEADER, races(Path(folder)))


if __name__ == "__main__":
    main()
