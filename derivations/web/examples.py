"""What the page opens on, and what else there is to click. The first of each kind is that kind's opening example."""

from typing import NamedTuple


class Example(NamedTuple):
    title: str
    text: str
    model: str = ""
    given: str = ""


_HOMEWORK = r"""# Homework 3

Take $y = X\beta + \varepsilon$ with $\varepsilon \sim N(0, \sigma^2 I)$, where $X$ is an $n \times p$ matrix of rank $p$.
Write $H = X (X^T X)^{-1} X^T$ and $e = y - Hy$.

1. Since $HX = X$, we have $e = (I - H)\varepsilon$.
2. The variance of the residuals is
$$
\begin{aligned}
\operatorname{Var}(e) &= (I - H) \operatorname{Var}(\varepsilon) (I - H)^T \\
  &= \sigma^2 (I - 2H + H^2) \\
  &= \sigma^2 (I + H)
\end{aligned}
$$
3. Finally, $E[e^T e] = \sigma^2 (n - p)$.
"""  # noqa: E501
_LECTURE = r"""\newcommand{\bb}{\hat\beta}
\section{Least squares is unbiased}

Let $y = X\beta + \varepsilon$ with $\varepsilon \sim N(0, \sigma^2 I)$, and let $\bb = (X^T X)^{-1} X^T y$. Then
\begin{align*}
E[\bb] &= (X^T X)^{-1} X^T E[y] \\
  &= (X^T X)^{-1} X^T X \beta \\
  &= \beta
\end{align*}
and its \emph{variance} is
\begin{align*}
\operatorname{Var}(\bb) &= (X^T X)^{-1} X^T \operatorname{Var}(y) X (X^T X)^{-1} \\
  &= \sigma^2 X^T X
\end{align*}
"""
EXAMPLES = {
    "claim": [
        Example("The variance of β̂", r"\operatorname{Var}(\hat\beta) = \sigma^2 (X^T X)^{-1}"),
        Example("A common slip", r"\operatorname{Var}(\hat e) = \sigma^2 I"),
        Example("In plain text", "E[SSE] = (n - p) sigma^2"),
        Example("With an intercept", "SST = SSE + SSG", "intercept"),
        Example("With a given", "(I - P)^T (I - P) = I - P", "none", "P^T = P\nP P = P"),
    ],
    "derive": [
        Example("The variance of the fit", r"\operatorname{Var}(\hat y)"),
        Example("Least squares", r"\arg\min_b \|y - Xb\|^2"),
        Example("A slope", r"\operatorname{Var}(\hat\beta_1)", "simple"),
        Example("A law", r"SSE / \sigma^2 \sim ?"),
    ],
    "notes": [Example("Homework in Markdown", _HOMEWORK), Example("A lecture in LaTeX", _LECTURE)],
}
