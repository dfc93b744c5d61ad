"""Steps on densities, each with the words before it and a slip, `new` for `old`."""

import pytest

from derivations.documents.workspace import Workspace

STEPS = [
    (
        r"Let $y_i \sim \text{Bernoulli}(p_i)$ independently. The likelihood is",
        r"L(\beta) = \prod_{i=1}^n p_i^{y_i} (1-p_i)^{1-y_i}",
        (r"1-y_i", r"y_i"),
    ),
    (
        r"Let $Y \sim \text{Poisson}(\lambda)$. Then",
        r"P(Y = y) = \frac{e^{-\lambda} \lambda^y}{y!}",
        (r"e^{-", r"e^{"),
    ),
    (
        r"Let $Y \sim \text{Binomial}(n, p)$. Then",
        r"f(y; p) = \binom{n}{y} p^y (1-p)^{n-y}",
        (r"n-y", r"y"),
    ),
    (
        r"Let $\tau \sim \text{Gamma}(a, b)$. Then",
        r"p(\tau) \propto \tau^{a-1} e^{-b\tau}",
        (r"a-1", r"a+1"),
    ),
    (
        r"The prior is $\theta \sim \text{Beta}(a, b)$ and $y \mid \theta \sim \text{Binomial}(n, \theta)$. Then",
        r"p(\theta \mid y) \propto \theta^{y+a-1} (1-\theta)^{n-y+b-1}",
        (r"n-y", r"n+y"),
    ),
    (
        r"Suppose $x_1, \dots, x_n \sim N(\mu, \sigma^2)$ are iid. Then",
        r"\ell(\mu, \sigma^2) = -\frac{n}{2}\log(2\pi\sigma^2) - \frac{1}{2\sigma^2} \sum_{i=1}^n (x_i - \mu)^2",
        (r"{2\sigma^2} \sum", r"{\sigma^2} \sum"),
    ),
    (
        r"Let $y = X\beta + \varepsilon$ with $\varepsilon \sim N(0, \sigma^2 I)$ and the prior $\beta"
        r" \sim N(0, \tau^2 I)$. Then",
        r"p(\beta \mid y) \propto \exp\left(-\frac{\|y - X\beta\|^2}{2\sigma^2} - \frac{\|\beta\|^2}{2\tau^2}\right)",
        (r"- \frac{\|\beta", r"+ \frac{\|\beta"),
    ),
    (
        r"Let $y = X\beta + \varepsilon$ with $\varepsilon \sim N(0, \sigma^2 I)$ and the prior $\beta_j"
        r" \sim N(0, \tau^2)$. Then",
        r"\log p(\beta \mid y) = -\frac{\|y - X\beta\|^2}{2\sigma^2} - \frac{\beta^T\beta}{2\tau^2} + \text{const}",
        (r"- \frac{\beta", r"+ \frac{\beta"),
    ),
    (
        r"The predictive density is",
        r"p(y_* \mid y) = \int p(y_* \mid \theta) p(\theta \mid y) \, d\theta",
        (r"\theta \mid y", r"y \mid \theta"),
    ),
    (
        r"Summing out the class,",
        r"p(x) = \sum_{z} p(x \mid z) p(z)",
        (r"p(z)", r"p(x)"),
    ),
    (
        r"By Bayes' rule",
        r"p(\theta \mid y) = \frac{p(y \mid \theta) p(\theta)}{\int p(y \mid \theta) p(\theta) d\theta}",
        (r"{p(y \mid \theta) p(\theta)}", r"{p(y \mid \theta)}"),
    ),
    (
        r"We have",
        r"\int N(y \mid Xw, \sigma^2 I) N(w \mid m, S) \, dw = N(y \mid Xm, \sigma^2 I + X S X^T)",
        (r"I + X", r"I - X"),
    ),
    (
        r"Let $p(y \mid f) = N(y \mid f, \sigma^2 I)$ and $p(f) = N(f \mid 0, K)$. Then",
        r"\int p(y \mid f) p(f) \, df = N(y \mid 0, K + \sigma^2 I)",
        (r"K + ", r"K - "),
    ),
    (
        r"Let $p(y \mid f) = N(y \mid f, \sigma^2 I)$ and $p(f) = N(f \mid 0, K)$. Then",
        r"\log p(y) = -\frac12 y^T (K + \sigma^2 I)^{-1} y - \frac12 \log|K + \sigma^2 I| - \frac n2 \log 2\pi",
        (r"- \frac12 \log", r"+ \frac12 \log"),
    ),
    (
        r"Let $p(w) = N(w \mid 0, \alpha^{-1} I)$ and $p(t \mid w) = N(t \mid \Phi w, \beta^{-1} I)$,"
        r" with $S = (\alpha I + \beta \Phi^T \Phi)^{-1}$. Then",
        r"p(w \mid t) = N(w \mid \beta S \Phi^T t, S)",
        (r"\beta S", r"S"),
    ),
    (
        r"We have",
        r"\int (x - \mu)^2 p(x) dx = \int x^2 p(x) dx - 2\mu \int x p(x) dx + \mu^2",
        (r"- 2", r"+ 2"),
    ),
    (
        r"We have",
        r"E[(X - a)^2] = \int (x - a)^2 f(x) \, dx",
        (r"(x - a)", r"(x + a)"),
    ),
    (
        r"The density is",
        r"\text{Gamma}(\tau \mid a, b) = \frac{b^a}{\Gamma(a)} \tau^{a-1} e^{-b\tau}",
        (r"a-1", r"a"),
    ),
    (
        r"The observations are independent, so",
        r"\log p(y \mid X, \theta) = \sum_{i=1}^n \log p(y_i \mid x_i, \theta)",
        (r"\sum", r"\prod"),
    ),
    (
        r"Let $Y \sim \text{Bernoulli}(p)$. Then",
        r"P(Y = 0) = 1 - p",
        (r"1 - p", r"p"),
    ),
    (
        r"Let $y_i \sim N(x_i^T\beta, \sigma^2)$, and $\sigma^2 \sim \text{IG}(a, b)$. Then",
        r"p(\sigma^2) \propto (\sigma^2)^{-a-1} \exp(-b/\sigma^2)",
        (r"-a-1", r"a-1"),
    ),
    (
        r"Let $y \mid \beta \sim N(X\beta, \sigma^2 I)$ and $\beta \sim N(0, \Sigma)$. Then",
        r"\beta \mid y \sim N((X^TX/\sigma^2 + \Sigma^{-1})^{-1} X^T y/\sigma^2, (X^TX/\sigma^2 + \Sigma^{-1})^{-1})",
        (r"X^T y/\sigma^2", r"X^T y"),
    ),
    (
        r"Let $y_i \sim \text{Poisson}(\theta)$ and $\theta \sim \text{Gamma}(a, b)$. Then",
        r"p(\theta \mid y) \propto \theta^{a + \sum_i y_i - 1} e^{-(b + n)\theta}",
        (r"b + n", r"b - n"),
    ),
]


def verdict(words, step):
    return Workspace().check(text=f"{words}\n\n$${step}$$\n", name="page.md").findings[-1].verdict


@pytest.mark.parametrize(("words", "step", "slip"), STEPS, ids=[step[:40] for _, step, _ in STEPS])
def test_a_step_is_proved_and_its_slip_is_not(words, step, slip):
    assert verdict(words, step) == "proved"
    assert verdict(words, step.replace(*slip, 1)) != "proved"


@pytest.mark.parametrize(
    "step",
    [
        r"p(z \mid y) = \int p(z \mid \theta) p(\theta) d\theta",
        r"\int \theta p(\theta) d\theta = \theta",
        r"\int x p(x) dx = \int x q(x) dx",
        r"\int_0^1 p(x) dx = 1",
        r"\int_0^\infty p(x) dx = 1",
    ],
)
def test_an_integral_is_not_taken_for_more_than_it_is(step):
    assert verdict("We have", step) != "proved"
