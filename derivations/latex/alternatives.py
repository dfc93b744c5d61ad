"""Notations to which books give a second meaning.

A reader that meets one asks `Sizing.takes`, which notes it. A claim that cannot be read with the first meanings is read
with a second, and one that fails is refuted only if it also fails with each second meaning that was noted. A second
meaning that is as usual as the first must not refute a claim that is proved, either.
"""

from enum import Enum


class Alternative(Enum):
    """The value finishes the sentence "it holds if ..."."""

    JACOBIAN = r"the derivative has a row for each entry of the function; for that, write \partial x^T below the line"
    ROW = r"the derivative by a column is a row; for that, write \partial x^T below the line"
    ERRORS = r"`e` means the errors; for them, write `\varepsilon`"
    COLUMN = r"x_j is a column of X; for that, write X_{\cdot j}"
    FROM_ZERO = r"the coefficients are counted from 0; here the intercept is \beta_1, and in `simple` it is \beta_0"
    GRAND = r"μ is a number, and not the column of the groups' means; for that, use another letter"
    SPECTRAL = r"the norm of a matrix is its largest singular value; for that, write \|A\|_2"
    DIAGONAL = "the diagonal of a matrix is a matrix; for that, write diag(diag(A))"
    VECTORS = r"the letters beside a dot, ⊗ or ⊙ are columns; for that, declare them with \in"
    ENTRYWISE = r"`*` multiplies entry by entry; for that, write \odot"
    ONES = r"a bold e is a column of ones; for that, write \mathbf{1}"
    SAMPLE = "the moments are those of the sample; write them as sums"
    DIVISOR = "the moments of the sample are divided by n, not by n - 1; write them as sums"
    OBSERVATION = "the data stand for one observation, and β for the slope; write their subscripts"
    INSIDE = "the power is inside the function; for that, put it inside the bracket"
    FURTHER = "the factors after the bracket are inside the function; for that, put a bracket round them all"
    BOTH = r"the sum runs over both indices; for that, write \sum_{i < j}, and use neither outside it"
    POSITIVE = "a plus above a number is its positive part; for that, write (a)_+"
    SCALE = "the last parameter of the law is a scale; for that, write its reciprocal, the rate"
    DEVIATION = "the second parameter of the normal law is a standard deviation; for that, write its square"
    PRECISION = "the second parameter of the normal law is a precision; for that, write its reciprocal"
    HALF = "the noncentrality is half the squared length of the mean; for that, write twice it"
    FAILURES = "the geometric law counts the failures, and not the trials; for that, subtract 1"
    UPPER = "the last subscript of a quantile is the chance above it; write the chance below it"
    DECIMAL = r"the logarithm is to base 10; for that, write \log_{10}"
    BINARY = r"the logarithm is to base 2; for that, write \log_2"


AS_USUAL = frozenset({Alternative.VECTORS, Alternative.COLUMN, Alternative.GRAND})
