"""Test an estimator's mathematics against exact answers and proved laws.

    check_formula      raises an AssertionError if a function differs from a formula, with a minimal example
    Formula            the exact value of a formula, and its sensitivity, at any data
    check_estimator    raises an AssertionError that names the law broken and a minimal example
    survey             the same, but reports on every law
    parametrize_laws   a pytest test for each law
    accuracy           correct digits against the condition number
    exact              the exact fit of any data
    strategies         a module of Hypothesis strategies, for tests of your own

A formula's check flows one way: formulas → drawing → sensitivity → matching. An estimator's:
cases → adapters → laws (with oracle and tolerances) → shrinking → causes.
"""

from derivations.testing.checking import LawFailure, Survey, check_estimator, survey
from derivations.testing.digits import Accuracy, accuracy
from derivations.testing.formula_checks import FormulaFailure, check_formula
from derivations.testing.formulas import Formula
from derivations.testing.laws import LAWS, Law, laws_for
from derivations.testing.oracle import Solution, exact
from derivations.testing.parametrizing import parametrize_laws
from derivations.testing.problems import Problem
from derivations.testing.sensitivity import Point

__all__ = [
    "LAWS",
    "Accuracy",
    "Formula",
    "FormulaFailure",
    "Law",
    "LawFailure",
    "Point",
    "Problem",
    "Solution",
    "Survey",
    "accuracy",
    "check_estimator",
    "check_formula",
    "exact",
    "laws_for",
    "parametrize_laws",
    "survey",
]
