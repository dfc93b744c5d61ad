"""Logarithms and exponentials."""

from derivations.explain import signs
from derivations.explain.forms import UNITY, plus, split, times
from derivations.explain.rules.rule import Rewrite, because, rule
from derivations.explain.setting import Setting
from derivations.terms import Term, build


@rule("log", "exp")
def logarithms(setting: Setting, term: Term) -> Rewrite | None:
    a, product = term.args[0], split(term.args[0])
    if {term.op, a.op} == {"log", "exp"}:
        return because(a.args[0], "the logarithm undoes the exponential")
    if term.op == "log" and a.op == "prod":
        return because(build.sum(a.args[0], build.log(a.args[1])), "the logarithm of a product is a sum")
    if [base.op for base, _ in product.scalars] == ["pi"]:  # nobody splits log(2π)
        return None
    if term.op == "log" and product.number > 0 and (a is UNITY or a.op in ("div", "mul", "power", "inv")):
        logs = [
            times(build.num(count), base.args[0] if base.op == "exp" else build.log(base))
            for base, count in product.scalars
        ]
        logs += [build.log(build.num(product.number))] * (product.number != 1)
        if all(signs.sign(setting, base, strict=True) for base, _ in product.scalars) and logs != [term]:
            return because(plus(build.num(0), *logs), "rules of logarithms")
    return None
