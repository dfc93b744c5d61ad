"""Fit a regression to a CSV file or a workbook, and say in plain words what deserves a look.

Formulas are R's:
  regproof fit rents.csv "log(rent) ~ area + factor(rooms) * district"
  regproof fit rents.csv "rent ~ poly(area, 2) + I(distance^2)" --robust --report fit.html
  regproof fit rents.csv "let ~ . - viewings" --family logit
  regproof fit wages.xlsx "wage ~ school + age | distance + age" --cluster town

A column's name that holds spaces goes between backticks, in a formula between single quotes:
  regproof fit birds.csv '`body mass` ~ species'
"""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from derivations.errors import InputError
from derivations.files import REPORT, check_output
from numeric.errors import DataError, optional

if TYPE_CHECKING:
    from numeric.analysis import Analysis

_OPTIONS = ("family", "weights", "robust", "cluster", "newey_west", "decimal", "sheet", "missing")
_KEYS = ("formula", "family", "robust", "cluster", "lags", "terms", "coef", "se", "p_value", "n", "sigma", "r2", "aic")
_BY_ROW = ("rows", "leverage", "cooks_distance")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help="a table separated by commas, semicolons or tabs, or an .xlsx workbook")
    add("formula", metavar="FORMULA", help='such as "y ~ x + group"; instruments follow a bar: "y ~ x + w | z + w"')
    add("--family", choices=["logit", "probit", "poisson"], help="fit this model instead of least squares")
    add("--weights", metavar="COLUMN", help="inverse variances: a column, or an expression such as 1/x^2")
    kinds = ["HC0", "HC1", "HC2", "HC3"]
    robust = "standard errors that allow for unequal variance (HC3 unless another is named)"
    add("--robust", nargs="?", const="HC3", choices=kinds, type=str.upper, help=robust)
    add("--cluster", metavar="COLUMN", help="standard errors that allow for correlation within these groups")
    serial = (
        "standard errors that allow for correlation between rows near in time (the lags follow from n if not given)"
    )
    add("--newey-west", nargs="?", const=True, default=False, type=int, metavar="LAGS", help=serial)
    add("--sheet", metavar="NAME", help="the sheet of a workbook, if several have the formula's columns")
    missing = "a cell that stands for no value, in place of NA and the like; repeat it for several"
    add("--missing", action="append", metavar="TEXT", help=missing)
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, . or , if the file does not show it")
    add("--report", metavar="FILE.html", help="also write a page with plots and the derivation of each formula")
    add("--json", action="store_true", help="print one line of JSON, with each row's leverage and Cook's distance")


def run(args: argparse.Namespace) -> int:
    if args.report is not None:
        if Path(args.report).suffix.lower() not in (".html", ".htm"):
            raise InputError(f"the report is a web page, so its name must end in .html, unlike {args.report!r}")
        check_output(args.report, REPORT, [args.data])
    try:
        _fit_and_show(args)
    except (DataError, ImportError) as error:  # the second says which extra to install
        raise InputError(str(error)) from error
    except MemoryError:
        raise InputError(f"there is not enough memory to fit this model to {args.data}") from None
    return 0


def _fit_and_show(args: argparse.Namespace) -> None:
    from numeric.analysis import fit

    analysis = fit(args.data, args.formula, **{name: getattr(args, name) for name in _OPTIONS})
    if args.report is not None:  # first, since whoever reads the text may stop early
        from derivations.cli.fit_report import write_report

        write_report(analysis, args.report)
    if args.json:
        sys.stdout.buffer.write(_json(analysis))
    else:
        print(analysis)
    if args.report is not None:
        print(f"\nwrote {args.report}", file=sys.stderr)


def _json(analysis: "Analysis") -> bytes:
    """A number that is not finite becomes null."""
    orjson = optional("orjson")
    record: dict[str, Any] = {key: getattr(analysis, key) for key in _KEYS}
    record["advice"] = [{"topic": check.topic, "text": check.text} for check in analysis.advice]
    record |= {key: getattr(analysis, key) for key in _BY_ROW}
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    return orjson.dumps(record, default=lambda array: array.tolist(), option=options)
