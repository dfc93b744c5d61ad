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
        r"$$ K = I + \frac{1}{n^2} J J = I + \frac{1}{n} J $$",
        r"$$ q = v^T P X + y^T P X = v^T X + y^T P X $$",
        r"Let $Z$ be $n \times l$. In the square case, $$ b = (Z'X)^{-1} Z'y = \beta + (Z'X)^{-1} Z'\varepsilon $$",
        r"$$ E[(y - X'\beta)^2] = E[y^2] - 2 \beta' E[X y] + \beta' E[X X'] \beta $$",
        r"$$ \operatorname{Var}(y) = \frac{1}{n} \sum_i (y_i - \bar y)^2 $$",
        r"$$ \nabla \frac12 \|y - X\beta\|^2 = X^T (X\beta - y) $$",
        r"$$ \frac1n \sum_{i=1}^n a + b u_i = a + b \bar u $$",
        r"$$ \mu_1 = w u + (1 - w) m = m + \frac{t}{t + s} (u - m) $$ where $w = t / (t + s)$. $$ w (t + s) = t $$",
        r"$$ \int g(u) (u + 1)^2 \, du = \int g(u) (u^2 + 2u + 1) \, du $$",
        r"$$ \arg\min_b \frac{1}{2n} \|y - Xb\|^2 = \arg\min_b \|y - Xb\|^2 $$",
        r"$$ p(m) \propto \exp(-\tau (m - a)^2 / 2) \propto \exp(-\tau m^2 / 2 + \tau a m) $$",
        r"$$ \sum_{g=1}^G \sum_{j=1}^{n_g} (u_{gj} - \bar u_g) = 0 $$",
        r"Let $S(b) = \|y - Xb\|^2$. Then $$ S(\hat\beta) = y^T y - y^T X \hat\beta $$",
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
        r"Write $v = (v_1, \dots, v_p)$.",
        r"For ridge regression, $$ \hat\beta = (X^T X + \lambda I)^{-1} X^T y $$",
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
        r"$$ K = A G A G = A G $$",
        r"The model has an intercept. When the null hypothesis is true, $E(SSR) = p \sigma^2$.",
        "$$ \\sum_i \\hat\\beta^T x_i = 0 $$\n\nWhen the columns are centred, all is simple.",
        r"$$ f(a + b) = f(a) + f(b) $$",
        r"Let $LS = \|y - Xb\|^2$. $$ \frac{\partial LS}{\partial b} = -2 X^T y + 2 X^T X \hat b $$",
        r"Let $v = Q u$. Then $$ Q^{-1} v = Q^T v $$",
        r"Let $H = G X^T X$. A vector has the property that $$ q^T H = q^T $$",
        r"$$ m = t \implies w = \frac{1}{a b} $$ $$ m = e^t \implies k = 2 \implies w = \frac{(a b)^2}{a b} $$",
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
        (r"$$ (u + v)^2 = u^2 + v^2 $$", "2 u v"),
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


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        (r"For symmetric $W$, $$ \nabla_v (v^T W v - 2 v^T W u) = 2 W v - 2 u $$", "2 W u"),
        (r"$$ w_i = \frac{y_i^2}{1 - y_i^4} $$ A larger weight is $$ w_i = \frac{y_i^2}{(1 - y_i^4)^2} $$", "y_i^4"),
        (r"$$ q = \sum_i z_i^2 - n \bar z^2 = \sum_i z_i - n \bar z^2 $$", "z_i^2"),
        (r"$$ k = (X V^{-1} X)^{-1} X^T y $$", None),
        (r"$$ k = 100 / 28 = 3.45 $$", None),
    ],
)
def test_a_likely_slip_under_an_uncertain_reading_is_a_query(checked, text, fix):
    found = checked(text)
    (query,) = found.queries
    assert (query.verdict, query.to_json()["severity"], found.refuted) == ("undecided", "warning", [])
    assert fix in query.fix if fix else query.fix is None
    assert "0 errors and 1 query" in found.coverage


@pytest.mark.parametrize(
    "text",
    [
        r"Let $A$ and $B$ be square matrices. Then $$ A B = B A $$",
        r"For vectors $u$ and $v$, $$ \det(I + u v^T) = 1 + u v^T $$",
        r"Let $H = X (X^T X + \lambda I)^{-1} X^T$. Then $$ H^2 = H $$",
        r"In truth $E[y] = X\beta + Z\gamma$. Then $$ E[\hat\beta] = \beta - (X^T X)^{-1} X^T Z \gamma $$",
    ],
)
def test_no_reading_shrinks_or_overrides_the_page_until_a_step_is_true(last, text):
    assert last(text).verdict == "refuted"


@pytest.mark.parametrize(
    ("words", "claim"),
    [
        ("The errors are heteroskedastic.", r"\operatorname{Var}(\hat\beta) = \sigma^2 (X^T X)^{-1}"),
        ("The regressors are endogenous.", r"E[\hat\beta] = \beta"),
    ],
)
def test_words_withdraw_a_custom(words, claim):
    page = r"Consider $y = X\beta + \varepsilon$. "
    assert check(text=f"{page} $$ {claim} $$")[-1].verdict == "proved"
    assert check(text=f"{page}{words} $$ {claim} $$")[-1].verdict == "undecided"


def test_two_wrong_lines_do_not_prove_each_other(checked):
    *_, first, second = checked(r"$$ X^T X \hat\beta = -X^T y $$ and so $$ \hat\beta = -(X^T X)^{-1} X^T y $$")
    assert first.severity and second.verdict != "proved"


def test_a_condition_that_makes_a_term_zero_does_not_prove_its_sign(last):
    condition = r"Suppose that $$ u^T v = 0 $$ Then "
    assert last(condition + r"$$ q = \|u + v\|^2 = u^T u + v^T v $$").verdict == "proved"
    assert last(condition + r"$$ q = \|u + v\|^2 = u^T u - 2 u^T v + v^T v $$").severity


def test_advice_settles_its_step(last):
    text = r"$$ \nabla_v v^T A v = 2 A v $$"
    assert last(f"<!-- regproof: {last(text).comment} -->\n{text}").verdict == "proved"


def test_a_function_may_be_named_in_the_words_before_its_bracket(last):
    text = r"Let $y = X\beta + \varepsilon$. Then Var$(\hat\beta) = \sigma^2 (X^T X)^{-1}$."
    assert last(text).verdict == "proved"


def test_a_parameter_before_a_bracket_is_a_factor(last):
    assert last(r"Let $k(x) = x$ and $g(k) = k(1 + k)$. Then $$ g(a + 1) = (a + 1)(a + 2) $$").verdict == "proved"


def test_a_moment_that_was_zero_in_an_old_example_proves_nothing(last):
    example = r"Suppose that $Cov(X, Y) = 0$." + "\n\nMore words.\n\n" * 10
    assert last(example + r"$$ \frac{Cov(X, Y)}{Var(X)} = \frac{Cov(X, Y)}{Var(Y)} $$").verdict != "proved"


def test_a_model_that_changes_in_words_raises_no_alarm():
    model = r"Let $y = X\beta + \varepsilon$ with $\varepsilon \sim N(0, \sigma^2 I)$ and $X$ an $n \times k$ matrix. "
    claim = r" $E[RSS] = \sigma^2(n-k-1)$."
    assert check(text=model + "Then" + claim).counts["refuted"] == 1
    assert not check(text=model + "Adding one more regressor costs a degree of freedom," + claim).refuted


LATER = (
    "".join(f"\n\n# Part {k}\n\n$$ (r + {k})^2 = r^2 + {2 * k} r + {k * k} $$" for k in range(1, 16)) + "\n\n# End\n\n"
)


@pytest.mark.parametrize(
    ("premise", "claim"),
    [
        (r"$Var(\varepsilon) = \sigma^2 V$", r"Var(\hat\beta) = \sigma^2 (X^T X)^{-1}"),
        (r"$y = X\beta + Z\gamma + \varepsilon$", r"E[\hat\beta] = \beta"),
        (r"$E[\varepsilon] = \mu$", r"E[\hat\beta] = \beta"),
        (r"$H = X (X^T X + \lambda I)^{-1} X^T$", "H X = X"),
        (r"$\beta \sim N(0, \tau^2 I)$ and $y = X\beta + \varepsilon$", r"Var(y) = \sigma^2 I"),
    ],
)
@pytest.mark.parametrize("between", ["", LATER], ids=["near", "far"])
def test_the_only_premise_on_a_symbol_is_never_forgotten(last, premise, claim, between):
    assert last(f"Let {premise}. {between} Then $$ {claim} $$", "").verdict != "proved"


def test_old_meanings_of_a_symbol_are_forgotten(last):
    uses = r"Let $A$ be an $n \times p$ matrix, so that $(A^T A)^{-1}$ exists."
    assert last(uses + LATER + r"$$ \frac{\partial \log |A|}{\partial A} = (A^{-1})^T $$").verdict == "proved"


def test_a_random_factor_stays_inside_a_mean(last):
    assert last(r"Let $a$ be a random variable, with $E[a] = 1$. $$ E[a X] = a E[X] $$").verdict != "proved"


@pytest.mark.parametrize(
    ("change", "claim"),
    [
        (r"In truth $y = X\beta + Z\gamma + \varepsilon$.", r"E[\hat\beta] = \beta"),
        (r"Now let $\varepsilon \sim N(0, \Sigma)$.", r"Var(y) = \sigma^2 I"),
        (r"Let $\hat\sigma^2 = RSS/(n-p)$. The MLE is $$ \hat\sigma^2 = RSS/n $$", r"E[\hat\sigma^2] = \sigma^2"),
        (r"Let $H = X(X^TX)^{-1}X^T$. With weights, $$ H = X(X^TWX)^{-1}X^TW $$", "H^T = H"),
        (r"Let $Cov(\varepsilon_i, \varepsilon_j) = \rho\sigma^2$ for $i \ne j$.", "Cov(y_i, y_j) = 0"),
        (r"Let $\varepsilon_t = \rho \varepsilon_{t-1} + v_t$.", r"Var(\hat\beta) = \sigma^2 (X^TX)^{-1}"),
        (r"Suppose $E[\varepsilon | X] \ne 0$.", r"E[\hat\beta | X] = \beta"),
    ],
)
def test_what_was_just_replaced_proves_nothing(last, change, claim):
    assert last(f"{change} So $$ {claim} $$").verdict != "proved"


@pytest.mark.parametrize(
    "text",
    [
        r"$$ \sum_i \mathbf{x}_i \mathbf{x}_i^T = \sum_i \mathbf{x}_i^T \mathbf{x}_i $$",
        r"$$ (x - m)^T S^{-1} (y - m) = (y - m)^T S^{-1} (x - m) $$",
        r"Let $E[Y | X] = a + b X$. $$ E[Y | X + Z] - E[Y | X] = b Z $$",
        r"Let $w = g(x)$. $$ \int_0^1 w f(x) dx = w \int_0^1 f(x) dx $$",
        r"$$ f(x) \approx f(a) + f'(b) (x - a) $$",
        r"Let $y = \theta x + \varepsilon$, $\theta \sim N(0, 1)$ and $m = E[\theta | y]$. $$ E[y | m] = m x $$",
        r"$$ \sum_{i \in A} x_i + \sum_{i \in B} y_i = \sum_{i \in A} (x_i + y_i) $$",
        r"$$ \frac{1}{n} \sum_i x_i^2 \xrightarrow{p} Var(x) $$",
        r"$$ \frac{1}{n} \sum_i i x_i \xrightarrow{p} E[i x_i] $$",
    ],
)
def test_a_shortcut_proves_nothing_false(last, text):
    assert last(text, "").verdict != "proved"


def test_a_definition_is_not_proved_from_a_later_line_that_rests_on_it():
    text = r"$$ w = c u + d $$ where $d = m - c k$. The line passes through the means, as $c k + d = m$."
    assert [finding.verdict for finding in check(text=text)[1:]] == ["assumed", "proved"]


def test_a_residual_is_not_taken_for_the_error_of_the_model():
    text = LINE.replace(r"\varepsilon", "e") + r" Let $e_i \sim N(0, \sigma^2)$. The residuals are $e = y - \hat y$."
    claim = r" Then $$ \sum_{i=1}^n (y_i - \beta_0 - \beta_1 x_i)^2 / \sigma^2 \sim \chi^2_{n-2} $$"
    assert check(text=text + claim)[-1].verdict != "proved"


def test_a_design_inside_an_old_definition_does_not_shrink_to_a_number():
    between = "".join(f"\n\n# Part {k}\n\n$$ (r + {k})^2 = r^2 + {2 * k} r + {k * k} $$" for k in range(1, 15))
    text = r"$$ \hat y = X (X^T X)^{-1} X^T y $$" + between + r" Then $$ \sum_i \hat y_i^2 = \sum_i y_i^2 $$"
    assert check(text=text)[-1].verdict != "proved"


def test_a_where_clause_that_contradicts_the_proof_before_it_is_the_error():
    text = (
        LINE + r" Let $\varepsilon_i \sim N(0, \sigma^2)$ and $$ S^2 = \frac{1}{n-2} \sum_{i=1}^n (y_i - \hat y_i)^2 $$"
        r" Then $$ \frac{(n-2) S^2}{\sigma^2} \sim \chi^2_{n-2} $$"
        r" where $S^2 = \frac{1}{n-2} \sum_{i=1}^n (y_i - \beta_0 - \beta_1 x_i)^2$."
    )
    assert [finding.verdict for finding in check(text=text)[-2:]] == ["proved", "refuted"]


def test_a_new_formula_for_what_has_just_had_one_is_no_premise():
    text = r"Let $R = g(a) + h(b)$ with $c = a b$. After some work, $$ R = g(c) h(a) $$"
    assert check(text=text)[-1].verdict == "undecided"


@pytest.mark.parametrize("right", [r"dA \cdot B + A \cdot dB", r"A \cdot dB"])
def test_a_differential_is_no_factor(right):
    assert check(text=f"$$ d(AB) = {right} $$")[-1].verdict == "unread"


def test_a_side_that_cannot_be_formed_is_placed_on_its_own_line():
    text = "Let $D$ be a $k \\times d$ matrix, and $P$ a $k \\times k$ matrix. $$ (P D) (P D)^T\n= P D D P^T $$"
    assert [(finding.code, finding.line) for finding in check(text=text).refuted] == [("shape-mismatch", 2)]
