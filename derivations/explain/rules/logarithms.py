"""Logarithms and exponentials."""

from derivations.explain import signs
from derivations.explain.forms import plus, split, times
from derivations.explain.patterns import word
from derivations.explain.rules.rule import identities
from derivations.explain.setting import Setting
from derivations.terms import Term, build


@word
def logs(setting: Setting, a: Term) -> Term | None:
    """The logarithms of positive factors, added up. Nobody splits log(2π)."""
    number, scalars, *_ = split(a)
    if number <= 0 or [b.op for b, _ in scalars] == ["pi"] or not all(signs.sign(setting, b, True) for b, _ in scalars):
        return None
    pieces = (times(build.num(k), b.args[0] if b.op == "exp" else build.log(b)) for b, k in scalars)
    return plus(build.num(0), *pieces, *[build.log(build.num(number))] * (number != 1))


logarithms = identities("""
    log(exp(a)) = a                               | the logarithm undoes the exponential
    exp(log(a)) = a                               | the logarithm undoes the exponential
    log(prod(i, a)) = sum(i, log(a))              | the logarithm of a product is a sum
    log(a) = logs(a)                              | rules of logarithms
""")
