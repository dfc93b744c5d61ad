"""How likely a failing step is to be a slip: a logistic regression on its signs.

`python -m benchmarks.odds` fits the weights to model-labelled steps of real pages.
"""

from collections.abc import Mapping

QUERY, ERROR = -0.9, -2.5  # the log-odds from which a step is queried, and from which a plain slip is an error
START = -3.38
WEIGHTS = {
    "a law": -0.52,
    "after a proved link": -0.3,
    "against a definition": 0.28,
    "against a result": 1.12,
    "against custom": 0.5,
    "against the line before": -0.19,
    "an equation": -0.33,
    "balanced, with no mend": 0.58,
    "balanced, with no mend or fact": -0.08,
    "blocks": -0.54,
    "conditional moments": -1.04,
    "could define": -0.81,
    "could define data": -0.8,
    "could define, if mended": -0.03,
    "customs": 0.82,
    "definitions passed over": 0.08,
    "densities": 0.88,
    "derivatives": -0.05,
    "doubtful facts": -0.38,
    "facts": -0.18,
    "far facts": 0.01,
    "free indices": -0.66,
    "inside a chain": -0.0,
    "mend makes the sides the same": -1.26,
    "mend moves a free array": 0.18,
    "mend not proved": -1.21,
    "mend on the left": -1.24,
    "mend takes away": -0.53,
    "mended by: factor": 0.45,
    "mended by: hat": -0.96,
    "mended by: inverse": 1.05,
    "mended by: number": 0.6,
    "mended by: power": 1.26,
    "mended by: scalar": -0.13,
    "mended by: shape": 0.89,
    "mended by: sign": 2.96,
    "mended by: symbol": -1.04,
    "mended by: term": -0.66,
    "mended by: transpose": 0.77,
    "mended by: wrapper": -0.25,
    "moments": 0.18,
    "no shapes fit": 0.13,
    "no shapes fit, in a chain": -1.16,
    "one symbol": -0.61,
    "only a part": -1.09,
    "opaque symbols": -0.52,
    "put as a premise": -0.53,
    "right side is 0": -0.45,
    "said loosely": 0.15,
    "said to follow": 0.15,
    "size": 0.38,
    "size, if mended": 0.96,
    "steps open just before": -0.45,
    "steps proved just before": 0.96,
    "symbols on both sides": 0.14,
    "symbols on one side": -0.34,
    "the chain holds without it": 1.56,
    "the numbers of an example": 0.26,
}


def log_odds(signs: Mapping[str, float]) -> float:
    return START + sum(WEIGHTS.get(name, 0) * value for name, value in signs.items())
