"""On NIST's reference files, no more than one digit is lost beyond what rounding the data to doubles costs."""

import csv
import gzip
import re
from fractions import Fraction

import numpy as np
import pytest

import numeric

REGRESSIONS = ["Filip", "Longley", "NoInt1", "NoInt2", "Norris", "Pontius", *(f"Wampler{k}" for k in range(1, 6))]
TABLES = ["AtmWtAg", "SiRstv", *(f"SmLs0{k}" for k in range(1, 10))]


def read(shared, name):
    (path,) = (shared / "reference" / "nist").glob(f"{name}.dat*")
    lines = (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode().splitlines()
    return "\n".join(lines[:60]), [line.split() for line in lines[60:] if line.strip()]


def ceiling(shared, name, quantity):
    rows = csv.DictReader((shared / "reference" / "nist" / "lre.csv").read_text().splitlines())
    return next(float(row["exact: doubles"]) for row in rows if (row["file"], row["quantity"]) == (name, quantity))


def digits(got, certified):
    error = np.abs(got - certified) / np.where(certified == 0, 1, np.abs(certified))
    return -np.log10(np.maximum(error.max(), 1e-15))


@pytest.mark.parametrize("name", REGRESSIONS)
def test_regression(shared, name):
    header, rows = read(shared, name)
    powers, coef, se = np.array(re.findall(r"^ +B(\d+) +(\S+) +(\S+)", header, re.MULTILINE), dtype=float).T
    if len(rows[0]) > 2:
        X = [[1, *map(float, row[1:])] for row in rows]
    else:
        X = [[float(Fraction(float(x)) ** int(k)) for k in powers] for _, x in rows]
    fit = numeric.ols(X, [float(row[0]) for row in rows])
    assert digits(fit.coef, coef) > ceiling(shared, name, "coef") - 1
    assert digits(fit.se, se) > ceiling(shared, name, "se") - 1


@pytest.mark.parametrize("name", TABLES)
def test_f_by_every_route(shared, name):
    header, rows = read(shared, name)
    certified = float(re.search(r"^Between.* (\S+) *$", header, re.MULTILINE)[1])
    groups, y = np.array(rows, dtype=float).T
    X = np.column_stack([np.ones(len(y)), groups[:, None] == np.unique(groups)[1:]])
    fit = numeric.ols(X, y)
    routes = [
        numeric.oneway(y, groups).f[0],
        fit.f_test.statistic,
        numeric.anova(fit, {"groups": range(1, X.shape[1])}).f[0],
        numeric.nested_f(numeric.ols(X[:, 0], y), fit).f,
    ]
    assert digits(np.array(routes), certified) > ceiling(shared, name, "F") - 1
