"""From a spreadsheet's file or a data frame to a checked model: ``fit(data, "y ~ x + group")``.

The data flow one way: `files` and `cells` make a `table`; `tokens`, `formula` and `expressions` make a `design` of it;
`fitting` hands that to the rest of `numeric`; `advice` and `summary` put the result in words.
"""

from numeric.errors import optional

optional("pyarrow")

from numeric.analysis.fitting import Analysis, fit  # noqa: E402

__all__ = ["Analysis", "fit"]
