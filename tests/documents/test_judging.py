import pytest

from derivations import check, prove

HAT = "Define $H = X (X^T X)^{-1} X^T$.\n\n"
LINE = r"Let $y_i = \beta_0 + \beta_1 x_i + \varepsilon_i$."


@pytest.mark.parametrize(
    "text",
    [
        HAT + "$$ H H = H $$",
        HAT + r"We have $\operatorname{tr}(H) = p$.",
        r"Let's expand: $$ \hat\beta = \beta + (X^T X)^{-1} X^T \varepsilon $$",
        r"For symmetric $A$, $\nabla_v v^T A v = 2 A v$.",
        r"Take the QR decomposition $Z = Q R$. Then $$ R^T Q^T Q R = R^T R $$",
        r"Take the SVD $Z = U D V^T$. Then $$ V D^T U^T U D V^T = V D^T D V^T $$",
        r"Let $w \sim N(m, S)$. Then $$ (S v)^T v = v^T S v $$ and $$ (S v)^T u = v^T S u $$",
        r"$$ E[\hat\beta \mid X] = \beta $$",
        r"$$ (y - \bar y)^T (y - \bar y) = \sum_{i=1}^n (y_i - \bar y)^2 $$",
        r"$$ y^T y = y_1^2 + y_2^2 + \dots + y_n^2 $$",
        r"$$ y^T y = \sum_{m=1}^n y_m^2 $$",
        r"$$ \|y - X\beta\|^2 = \sum_{i=1}^n (y^{(i)} - \beta^T x^{(i)})^2 $$",
        r"$$ \frac{\partial}{\partial \hat\beta} \|y - X\hat\beta\|^2 = -2 X^T (y - X\hat\beta) $$",
        r"The model has an intercept. $$ \sum_{i=1}^n \hat\varepsilon_i = 0 $$",
        r"Suppose that $X^T X = I$. Then $$ \hat\beta = X^T y $$",
        r"$$ X^T X b = X^T y \implies b = (X^T X)^{-1} X^T y $$",
        r"$$ \bX^T \bX \hat\bbeta = \bX^T \by $$",
        r"\newcommand{\tr}{\ensuremath{^\prime}} $$ (X\tr X)\tr = X\tr X $$",
        r"$$ \operatorname{Var}(\hat\beta) = \dots = \sigma^2 (X'X)^{-1} $$",
        r"$$ \operatorname{tr}(\operatorname{diag}(w_1, \dots, w_n)) = \sum_{i=1}^n w_i $$",
        r"$$ \frac{\partial}{\partial \beta} y^T X \beta = y^T X $$",
        r"$$ \operatorname{Bias}(\hat\beta) = 0 $$",
        r"Let $Z_1, \dots, Z_n$ be iid with mean $m$ and variance $v$. $$ \operatorname{Var}(\bar Z) = v / n $$",
        r"Let $\hat\sigma^2 = y^T y / 7$. Then $$ 7 \hat\sigma^2 = y^T y $$",
    ],
)
def test_a_true_step_is_proved(last, text):
    assert last(text).verdict == "proved"


@pytest.mark.parametrize(
    "text",
    [
        r"Define $\hat\beta = X^T y$.",
        r"Assume that $X^T X = I$.",
        r"Setting the gradient to zero, $$ X^T (y - X\beta) = 0 $$",
        r"$$ \nabla_\beta \|y - X\beta\|^2 = -2 X^T y + 2 X^T X \beta = 0 $$",
        r"$$ X^T X \beta = X^T y $$",
        r"A common mistake is to write $$ \hat\beta = X^{-1} y $$",
        r"Is it the case that $\operatorname{Var}(\hat\beta) = \sigma^2 X^T X$?",
        r"$$ \operatorname{Var}(\hat\beta) = \sigma^2 X^T X $$ But this is wrong.",
        r"$$ L(a) = (a - 1)^2 $$ Another loss is $$ L(a) = |a - 1| $$",
        r"$$ \hat\sigma^2 = \frac{RSS}{n} $$ or else $$ \hat\sigma^2 = \frac{RSS}{n - p} $$",
        r"$$ w_i = \frac{y_i^2}{1 - y_i^4} $$ A larger weight is $$ w_i = \frac{y_i^2}{(1 - y_i^4)^2} $$",
        r"We find $\sigma^2 = 3.14$.",
    ],
)
def test_what_is_no_claim_is_not_refuted(last, text):
    assert last(text).verdict in ("assumed", "proved")


@pytest.mark.parametrize(
    "text",
    [
        r"$$ SST = SSR + SSE $$",
        r"$$ v^T Q^T Q v = v^T Q v = v^T v $$",
        r"$$ \nabla_v v^T A v = 2 A v $$",
        r"$$ t = X w = Z w $$",
        r"$$ q = \sum_i z_i^2 - n \bar z^2 = \sum_i z_i - n \bar z^2 $$",
        r"$$ K = I + \frac{1}{n^2} J J = I + \frac{1}{n} J $$",
        r"$$ K = A G A G = A G $$",
        r"$$ q = v^T P X + y^T P X = v^T X + y^T P X $$",
        r"The model has an intercept. When the null hypothesis is true, $E(SSR) = p \sigma^2$.",
        r"Let $Z$ be $n \times l$. In the square case, $$ b = (Z'X)^{-1} Z'y = \beta + (Z'X)^{-1} Z'\varepsilon $$",
        r"$$ E[(y - X'\beta)^2] = E[y^2] - 2 \beta' E[X y] + \beta' E[X X'] \beta $$",
        "$$ \\sum_i \\hat\\beta^T x_i = 0 $$\n\nWhen the columns are centred, all is simple.",
        r"$$ \operatorname{Var}(y) = \frac{1}{n} \sum_i (y_i - \bar y)^2 $$",
        r"$$ f(a + b) = f(a) + f(b) $$",
        r"$$ X^T (X X^T)^{-1} X X^T = X^T $$",
        r"The constant can be dropped. $$ \|y - X\beta\|^2 = \beta^T X^T X \beta - 2 y^T X \beta $$",
    ],
)
def test_a_step_that_needs_an_unsaid_assumption_is_neither_proved_nor_refuted(last, text):
    assert last(text).verdict not in ("proved", "refuted")


@pytest.mark.parametrize(
    ("text", "code", "fix"),
    [
        (r"$$ \mathrm{Var}(\hat\beta) = \sigma^2 (X'X) $$", "false-claim", r"\sigma^2 (X'X)^{-1}"),
        (r"$$ \hat\beta = (X X^\top)^{-1} X^\top y $$", "shape-mismatch", r"(X^\top X)^{-1} X^\top y"),
        (r"$$ X^T X b - X^T y = 0 \iff X^T X b = -X^T y $$", "does-not-follow", "X^T X b = X^T y"),
        (r"Let $Q = X^T X + I$. Recall that $$ Q = X^T X - I $$", "changed-definition", "Q = X^T X + I"),
    ],
)
def test_a_slip_has_a_code_and_a_repair_in_the_notation_of_the_page(last, text, code, fix):
    finding = last(text)
    assert (finding.verdict, finding.code) == ("refuted", code)
    assert finding.fix.replace(" ", "").endswith(fix.replace(" ", ""))


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        (HAT + r"We have $\operatorname{tr}(H) = p + 1$.", r"\operatorname{tr}(H) = p"),
        (HAT + r"$$ \sigma^2 \operatorname{tr}(I - H) = \sigma^2(n-p-1) $$", r"\sigma^2(n-p)"),
        (r"$$ v^T \operatorname{Var}(\hat\beta) v = v^T (X^T X)^{-1} v = c $$", r"\sigma^2 v^T (X^T X)^{-1} v"),
        (r"$$ q = c (a - b)^2 = c a^2 - 2 c a b + c b $$", "c b^2"),
        (r"$$ q = c (a - b)^2 = c a^2 - 2 a b + c b^2 $$", "c b^2"),
        (r"$$ q = \sum_{i=1}^n (z_i + c) = \sum_{i=1}^n z_i + c $$", "n c"),
        (r"For symmetric $W$, $$ \nabla_v (v^T W v - 2 v^T W u) = 2 W v - 2 u $$", "2 W u"),
        (r"$$ X^T X \beta = X^T y $$ $$ \beta = (X^T X)^{-1} X y $$", "X^T y"),
        (r"$$ E[(Z - E[Z])^2] = E[Z^2] - 2 E[Z]^2 + E[Z] = E[Z^2] - E[Z]^2 $$", "+ E[Z]^2"),
    ],
)
def test_a_lost_factor_or_power_is_put_back(checked, text, fix):
    (finding,) = checked(text).refuted
    assert finding.fix.endswith(fix)


def test_the_reading_shown_is_refuted_by_prove(last):
    finding = last(r"$$ \operatorname{Var}(\hat\beta_1) = \sigma^2 \sum_i (x_i - \bar x)^2 $$", LINE)
    assert finding.verdict == prove(finding.read_as, finding.model, finding.given).verdict == "refuted"


def test_a_wrong_expression_is_one_finding():
    checked = check(text=r"$$ (a - b)^T (a - b) = a^T a + 2 a^T b + b^T b = \|a - b\|^2 $$")
    assert [finding.verdict for finding in checked] == ["refuted", "undecided"]
    (excerpt,) = checked[0].excerpt
    assert excerpt.text[excerpt.start : excerpt.end] == "a^T a + 2 a^T b + b^T b"


def test_a_mistaken_definition_does_not_spoil_later_steps(last):
    assert last(r"$$ \hat\beta = (X^T X) X^T y $$ Hence $$ E[\hat\beta] = \beta $$").verdict == "proved"


def test_an_assumption_ends_with_its_section(last):
    text = "If $X^T X = I$, all is simple.\n\n# Next\n\n" + r"$$ \operatorname{Var}(\hat\beta) = \sigma^2 I $$"
    assert last(text).verdict == "undecided"


def test_an_unread_relation_says_what_would_help(last):
    finding = last(r"$$ \operatorname{tr}(Q) = \operatorname{tr}(Q Q) = \operatorname{tr}(Q Q Q) $$")
    assert finding.verdict == "unread"
    assert "regproof: given Q" in finding.help


def test_a_model_that_changes_in_words_raises_no_alarm():
    model = r"Let $y = X\beta + \varepsilon$ with $\varepsilon \sim N(0, \sigma^2 I)$ and $X$ an $n \times k$ matrix. "
    claim = r" $E[RSS] = \sigma^2(n-k-1)$."
    assert check(text=model + "Then" + claim).counts["refuted"] == 1
    assert not check(text=model + "Adding one more regressor costs a degree of freedom," + claim).refuted
