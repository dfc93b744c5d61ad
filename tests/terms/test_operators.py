"""Each operator in the table has its shape, printing, evaluation, lowering and SymPy form; no other has a verdict."""

import pytest

from derivations.errors import InputError
from derivations.instances import evaluate, examine
from derivations.kernel.goal import Goal
from derivations.kernel.state import State
from derivations.latex import to_latex, to_text
from derivations.terms import Context, Dim, Relation, Term, build, conditioning, conditions, subterms
from derivations.terms.operators import LAWS, OPERATORS, declare, load_modules
from derivations.terms.rewrite import as_dim
from derivations.terms.symbolic import FORMS, to_sympy
from derivations.verdicts import judge

load_modules("derivations.terms")

A, V, C, Z = build.sym("A", "n", "n"), build.sym("v", "n"), build.sym("c"), build.random("z")
G, INDEX = build.groups("G", "n", "k"), build.index("i", "n")
SQUARE, TWO = build.mul(build.transpose(V), V), build.num(2)
CORE = [
    *(getattr(build, op)(A) for op in ("neg", "transpose", "inv", "pinv", "trace", "det", "rank", "norm", "diag")),
    *(getattr(build, op)(SQUARE) for op in ("sqrt", "log", "abs")),
    *(getattr(build, op)(INDEX, build.entry(V, INDEX)) for op in ("sum", "prod", "vector")),
    *(getattr(build, op)(SQUARE, V) for op in ("grad", "hessian", "argmin")),
    build.argmax(build.neg(SQUARE), V),
    build.add(build.pi(), build.size("n"), build.exp(C), build.div(C, TWO), build.power(C, TWO)),
    build.add(build.eye("n"), build.zero("n", "n"), build.name("B", A)),
    build.sum(INDEX, build.add(build.ones("n"), build.unit(INDEX), build.column(A, INDEX))),
    build.row(A, build.num(1)),
    build.part(build.block([[V], [V]]), "n", "n"),
    build.counts(G),
    build.add(build.mean(Z), build.var(Z), build.cov(Z, Z)),
    *(law(C, TWO) for law in (build.normal, build.moments)),
    *(law(TWO) for law in (build.chi2, build.student)),
    build.fisher(TWO, TWO),
    build.bernoulli(build.div(build.num(1), TWO)),
]
ON_THE_LEFT = ("given", "dlim")  # of ~, where they have a law and no value


def example(op):
    made = OPERATORS[op].example
    return made() if made else next(term for term in CORE if any(t.op == op for t in subterms(term)))


def claim(term):
    if term.op in LAWS:
        return Relation("~", build.random("w", *term.shape), term)
    if term.op in ON_THE_LEFT:
        return Relation("~", term, build.moments(C, TWO))
    return Relation("=", term, term)


def context_of(term):
    """Where an operator needs a law for its random symbols, they are standard normal."""
    symbols = tuple(t for t in subterms(term) if t.op in ("sym", "random", "groups"))
    lawless = term.op in conditioning.PLAIN
    columns = [s for s in symbols if s.op == "random" and s.shape[1] == Dim(1) and not lawless]
    return Context(symbols, {s: build.normal(build.zero(*s.shape), build.eye(s.shape[0])) for s in columns})


every_operator = pytest.mark.parametrize("op", sorted(OPERATORS.keys() - {"evidence"}))  # that has no value


@every_operator
def test_it_is_printed_in_a_form_of_its_own(op):
    term = example(op)
    assert any(t.op == op for t in subterms(term))
    assert "\\" not in to_text(term)
    assert (
        OPERATORS[op].call
        or op in ("plim", "dlim")
        or rf"\operatorname{{{op.replace('_', '-')}}}" not in to_latex(term)
    )


@every_operator
def test_it_is_evaluated_to_its_shape(op):
    term = example(op)
    context, relation = context_of(term), claim(term)
    if op == "each":  # it is only ever given
        context, relation = Context(laws={relation.left: term}), Relation("=", relation.left, relation.left)
    witness = examine(context, relation, "thorough" if op in LAWS else "quick").witness
    assert witness is not None
    if term.op not in (*LAWS, *ON_THE_LEFT) and not term.indices:
        value = evaluate(term, witness, context)
        assert (len(value), len(value[0])) == tuple(dim.value(witness.sizes) for dim in term.shape)


@every_operator
def test_it_is_lowered_to_its_shape(op):
    term = example(op)
    goal = Goal(context_of(term), claim(term))
    for part in goal.parts[term] if term.op in (*LAWS, "given") else (term,):
        if part.op not in LAWS:
            assert State(goal, 100_000).value(part).shape == part.shape


@every_operator
def test_it_has_a_sympy_form_or_a_message(op):
    term = example(op)
    if all(t.op in FORMS for t in subterms(term)):
        assert getattr(to_sympy(term), "is_Matrix", False) == (not term.is_scalar)
    else:
        with pytest.raises(InputError, match="SymPy has no expression"):
            to_sympy(term)


def test_an_operator_is_declared_once():
    with pytest.raises(ValueError, match="twice"):
        declare("add")


@pytest.mark.parametrize(
    "relation",
    [
        Relation("=", Term("unheard_of", (C,)), C),
        Relation("=", Term("unheard_of", (C,)), Term("unheard_of", (C,))),
        Relation("unheard_of", C, C),
        Relation("~", Z, Term("unheard_of", (C,))),
    ],
)
def test_what_no_layer_knows_is_undecided(relation):
    assert judge(Context(), relation).verdict == "undecided"
    assert judge(Context(hypotheses=(relation,)), Relation("=", C, TWO)).verdict == "undecided"
    assert "unheard" in to_latex(relation)


def test_a_term_knows_on_what_it_depends():
    x, y = build.random("x"), build.random("y")
    assert build.mul(x, y, C).depends == {x, y}
    assert conditioning.mean(y, x).depends == {x}
    assert conditioning.mean(y, C) is build.mean(y)
    assert not conditioning.mean(y, conditioning.event(x, C)).random


def test_sizes_multiply():
    n, m = Dim.of("n"), Dim.of("m")
    both = n.plus(Dim(1)).times(m)
    assert (both.value({"n": 2, "m": 5}), both.names) == (15, {"n", "m"})
    assert both == m.times(n).plus(m) == as_dim(build.mul(build.size(m), build.size(n.plus(Dim(1)))), products=True)
    assert n.times(m).at_least(n.plus(m).minus(Dim(1)))
    assert not n.times(m).at_least(n.plus(m))
    assert to_latex(build.size(both)) == "m + m n"


def test_a_condition_restricts_a_relation_and_a_sum():
    j = build.index("j", "n")
    off_diagonal = Relation("=", build.entry(build.eye("n"), INDEX, j), build.num(0))
    restricted = conditions.restricted(off_diagonal, Relation("!=", INDEX, j))
    assert [judge(Context(), r).verdict for r in (off_diagonal, restricted)] == ["refuted", "proved"]
    later = conditions.sum_where(INDEX, build.num(1), Relation(">=", INDEX, TWO))
    assert to_latex(later) == r"\sum_{i=2}^{n} 1"
    assert judge(Context(), Relation("=", later, build.size("n"))).verdict == "refuted"
