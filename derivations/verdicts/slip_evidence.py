"""The evidence that a failed step is a slip, which is needed unless its author has stated everything.

On its page, a formula may hold in a special case, in a limit or by a definition, and these cannot all be foreseen. So
each relation has its own signs of a slip, and a step that shows none of them is not refuted.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial

from derivations.instances import Counterexample, NoValueError, examine
from derivations.repairs.search import Slip, candidates, is_fair, trial_on
from derivations.repairs.slips import PLAIN, Edit, Pool, atoms, model_edits, pairs, places, plain_edits
from derivations.terms import Context, Relation, Term, build, subterms
from derivations.terms.laws import DISCRETE
from derivations.terms.operators import MOMENTS
from derivations.terms.rewrite import summands
from derivations.verdicts.judgement import judge
from derivations.verdicts.near_misses import Probe

Confusions = Sequence[Sequence[Term]]
_OPPOSITES = {"<": ">=", "<=": ">=", ">": "<=", ">=": "<=", "!=": "="}
_OPPOSITES |= {"prec": "succeq", "preceq": "succeq", "succ": "preceq", "succeq": "preceq"}
_FUNCTIONS = ("log", "exp", "cdf", "max", "largest")  # what replaces one of these may be an approximation
_UNSAID = "a condition or a definition may have gone unsaid"


def holds(context: Context, step: Relation) -> bool | None:
    """None if that cannot be settled."""
    if examine(context, step, "glance").counterexample:
        return False
    judged = judge(context, step)
    return False if judged.counterexample else True if judged.proof or judged.tried > 2 else None


def _factors_lost(t: Term, parent: str, pool: Pool) -> Iterator[Edit]:
    """The σ² of a formula, or a size from one term of several. On a whole side, a size may turn a sum into a mean."""
    for factor in pool.scalars if atoms(t) else ():
        is_variance = factor.op == "power" and factor.args[0].data == r"\sigma"
        if (is_variance and t is pool.sides[1]) or (factor.op == "size" and parent in ("add", "neg")):
            yield from (("number", partial(make, t, factor)) for make in (build.mul, build.div))


def _is_plain(slip: Slip, step: Relation) -> bool:
    """To take the residuals for the errors is a slip, though no repair would change the question so."""
    if slip.mended.left is slip.mended.right:  # only as in H = I
        return slip.kind == "symbol" and slip.old in step
    is_confusion = slip.kind == "symbol" and slip.old.random and slip.new.random
    return is_confusion or (slip.kind in (*PLAIN, "symbol") and is_fair(slip.mended, step))


def _is_one_slip_away(context: Context, step: Relation, failure: Counterexample, confused: Confusions) -> bool:
    """Whether it holds after a plain edit, or with one name for another. A lost term may be lost on purpose."""
    pool, trial = Pool.of(step[1:], context.laws.values(), confused), trial_on(failure, context)
    edits = ((model_edits, places), (plain_edits, places), (plain_edits, pairs), (_factors_lost, places))
    is_zero = step.right.op == "zero" or step.right is build.num(0)  # which many an edit would bring about
    slips = (slip for edit in edits[: 1 if is_zero else None] for slip in candidates(step, (2, 1), pool, *edit))
    mended = (slip.mended for slip in slips if _is_plain(slip, step))
    return any(trial(new) and holds(context, new) for new in mended)


def _is_worked_out(side: Term) -> bool:
    """Whether this is a sum of products of powers of scalars, with no like factors."""
    for piece in summands(side):
        piece = piece.args[0] if piece.op == "neg" else piece
        bases = [t.args[0] if t.op == "power" else t for t in (piece.args if piece.op == "mul" else [piece])]
        if len(set(bases)) < len(bases) or any(t.args or not t.is_scalar for t in bases):
            return False
    return True


def _is_alike(step: Relation, ops: Collection[str]) -> bool:
    left, right = ({t.op for t, _, _ in places(side) if t.op in ops} for side in step[1:])
    return left == right


def _is_a_rule(step: Relation) -> bool:
    """Whether the sides are the same things under the same functions, as when a power is taken into a sum."""
    marks = {*MOMENTS, *_FUNCTIONS, *["eye"] * (not step.left.is_scalar)}
    is_conditional = any("given" in t.op for t in subterms(*step[1:]))
    return set(atoms(step.left)) == set(atoms(step.right)) and _is_alike(step, marks) and not is_conditional


def _is_known(context: Context, *terms: Term) -> bool:
    """Whether each random symbol has a law, and not only some moments."""
    leaves = (t for t in subterms(*terms) if t.op == "random")
    return all(t in context.laws and context.laws[t].op != "moments" for t in leaves)


def _is_a_wrong_answer(probe: Probe) -> bool:
    """Whether it is in just the symbols that matter. Only numbers may be unknown, unless it is a covariance matrix."""
    _, left, right = probe.step
    is_asked = not probe.ops.isdisjoint((*MOMENTS, "grad", "hessian")) or _is_alike(probe.step, _FUNCTIONS)
    with suppress(NoValueError):
        if is_asked and _is_known(probe.context, left, right) and all(t.random or t.is_scalar for t in probe.leaves):
            return not (probe.omits_a_symbol() or probe.improves_with_size())
        if left.op == "var" and not any(t.op in ("entry", "diag", *MOMENTS) for t in subterms(right)):
            return not (left.is_scalar or probe.omits_a_symbol())
    return False


def _in_equation(context: Context, step: Relation, confused: Confusions) -> Iterator[str]:
    fixed = step.right if step.left.random else step.left
    is_parameter = any(t.op == "sym" for t in subterms(fixed)) and not str(fixed.data).startswith(r"\hat")
    if step.left.random != step.right.random and is_parameter:
        yield "one side is fixed and the other random, so an estimate may be meant; write its hat"
    failure = examine(context, step, "glance").counterexample or examine(context, step, "thorough").counterexample
    if failure is None:
        return
    probe = Probe(context, step, failure.instance)
    yield from probe.excuses()
    if probe.leaves and all(map(_is_worked_out, step[1:])):
        yield "there is nothing to work out, so it may be a condition on its letters"
    if not (_is_a_rule(step) or _is_one_slip_away(context, step, failure, confused) or _is_a_wrong_answer(probe)):
        yield _UNSAID


def _in_law(context: Context, statistic: Term, law: Term, confused: Confusions) -> Iterator[str]:
    """A slip names the right family with a wrong parameter. Another family may be a limit, or hold under the null."""
    from derivations.explain.closed_forms import find_law

    if statistic.op == "given":
        yield from [_UNSAID] * (law.op != "normal" or not _is_known(context, statistic))
        return
    mean, spread = build.mean(statistic), build.var(statistic)
    if law.op == "normal":
        is_exact = holds(context, Relation("~", statistic, build.normal(mean, spread)))
    elif law.op == "poisson":
        is_exact = not holds(context, Relation("=", mean, law.args[0]))
    else:
        is_exact = (found := find_law(context, statistic)) is not None and found.claim.right.op == law.op
    if not is_exact:
        yield "no law of this family was found for it, so a null hypothesis or an approximation may be meant"
    steps = (Relation("=", *pair) for pair in zip((mean, spread), law.args, strict=False) if law.op == "normal")
    reasons = [next(_in_equation(context, step, confused), "") for step in steps if not holds(context, step)]
    yield from reasons if all(reasons) else ()


def almost_surely(context: Context, step: Relation) -> Iterator[str]:
    """As SSE > 0 holds, for a continuous law."""
    laws = [context.laws.get(t) for t in step.left.depends | step.right.depends]
    if not laws or not all(law and law.op not in (*DISCRETE, "moments", "each") for law in laws):
        return
    is_strict = step.op == "!=" or (step.op in ("<", ">") and holds(context, step._replace(op=step.op + "=")))
    is_full_rank = step.op == "=" and step.left.op == "rank" and step.right in map(build.size, step.left.args[0].shape)
    if (is_strict and not holds(context, step._replace(op="="))) or is_full_rank:
        yield "it may fail only with probability 0"


def doubts(context: Context, step: Relation, confused: Confusions) -> Iterator[str]:
    """Why this step, which fails, may be no slip. An inequality is one if it points the wrong way."""
    if step.op == "=":
        yield from _in_equation(context, step, confused)
    elif step.op == "~":
        yield from _in_law(context, step.left, step.right, confused)
    elif step.op == "perp":
        yield from [_UNSAID] * (not _is_known(context, *step[1:]))
    elif step.op not in _OPPOSITES or not holds(context, step._replace(op=_OPPOSITES[step.op])):
        yield _UNSAID
