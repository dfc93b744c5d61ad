"""Random sums with limits, shifts and powers."""

from random import Random

from derivations.latex import read_claim

GIVEN = [r"x, y \in \mathbb{R}^n", r"\rho \in \mathbb{R}"]


def shifted(letter, k):
    return f"{letter} {'+' if k > 0 else '-'} {abs(k)}" if k else letter


def summand(rng):
    """A function from the text of two indices to a summand."""
    forms = ["x_{I}", "y_{J}", "x_{I} x_{J}", "(I)", "(J)^2", r"\rho^{I}", r"\rho^{|I - (J)|}", "|I - (J)|", "2^{J}"]
    text = r" \cdot ".join(rng.sample(forms, rng.randint(1, 2)))
    return lambda i, j: text.replace("I", i).replace("J", j)


def random_claim(rng):
    """A change of variable, a split or an exchange of sums, whose limits are sometimes off by one."""
    f, a, k = summand(rng), rng.randint(1, 3), rng.randint(-1, 1)
    slip = [rng.choice((0, 0, 0, 0, 1, -1)) for _ in range(2)]
    match rng.randrange(4):
        case 0:
            low, high, t = a + 1 + k + slip[0], shifted("n", k - 1 + slip[1]), shifted("t", -k)
            return rf"\sum_{{t={a + 1}}}^{{n-1}} {f('t', 't - 1')} = \sum_{{t={low}}}^{{{high}}} {f(t, t + ' - 1')}"
        case 1:
            body, low = f("t", "t"), shifted("k", 1 + slip[0])
            return rf"x_k + \sum_{{t={a}}}^k {body} + \sum_{{t={low}}}^n {body} = x_k + \sum_{{t={a}}}^n {body}"
        case 2:
            inner, outer, body = shifted("i", 1 - a), shifted("j", a - 1 + slip[0]), f("i", "j")
            return rf"\sum_{{i=1}}^n \sum_{{j=1}}^{{{inner}}} {body} = \sum_{{j=1}}^n \sum_{{i={outer}}}^n {body}"
    body, last = f("t", "t"), shifted("n", slip[0] - 1)
    return rf"\sum_{{t={a}}}^{{{last}}} ({f('t + 1', 't + 1')} - {body}) = {f('n', 'n')} - {f(str(a), str(a))}"


def claims(seed):
    rng = Random(seed)
    while True:
        reading = read_claim(random_claim(rng), "none", GIVEN)
        yield "none", GIVEN, reading.context, reading.relations[0]
