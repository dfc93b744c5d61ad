"""The notation of first courses and of R: data with no subscripts, as in Σxy, and var(x) for that of the sample."""

from derivations.latex import readers
from derivations.latex.alternatives import Alternative
from derivations.latex.meaning import Meaning
from derivations.latex.nodes import Node
from derivations.latex.shape_conventions import Use, letter_of
from derivations.latex.tokens import Token
from derivations.terms import ONE, SCALAR, Term, build

_OBSERVED = frozenset({"x", "y", "Y", r"\hat y", r"\hat Y", "e", r"\hat e", r"\varepsilon", r"\hat\varepsilon"})
_NEW_POINT = "x_*"
_COEFFICIENTS = {
    r"\alpha": r"\beta_0",
    r"\beta": r"\beta_1",
    r"\hat\alpha": r"\hat\beta_0",
    r"\hat\beta": r"\hat\beta_1",
}


def _in_scalars(m: Meaning) -> bool:
    """Whether this is on a straight line or in a sum over the data, and the statement shows no sign of vectors."""
    wide = any(Use.WIDE in use for use in m.scope.uses.values()) or m.scope.uses.keys() & {"X", "H", "I"}
    has_place = r"\bar x" in m.scope.modelled or ("big" in m.above and r"\hat y" in m.scope.modelled)
    return has_place and not wide and not {"given", "sub", "accent"} & set(m.above)


@readers.reads("symbol")
def _one_observation(m: Meaning, node: Node) -> Term | None:
    label = node.data[0]
    own = m.known(label) and label not in m.scope.modelled
    if own or not (label in _OBSERVED or label in _COEFFICIENTS) or not _in_scalars(m):
        return None
    of_a_line = label == "x" or label in _COEFFICIENTS
    if (of_a_line and r"\bar x" not in m.scope.modelled) or not m.takes(Alternative.OBSERVATION):
        return None
    if label in _COEFFICIENTS:
        m.scope.unsure = f"`{label}` was taken for `{_COEFFICIENTS[label]}`; name the model, and write the subscript"
        return m.lookup(_COEFFICIENTS[label], node)
    if "big" not in m.above:
        m.scope.unsure = "the data were taken at an observation, and may be meant at a new point"
        if label == "x" and not m.scope.uses.keys() & _OBSERVED - {"x"}:
            return m.lookup(_NEW_POINT, node) if m.known(_NEW_POINT) else m.declare(_NEW_POINT, SCALAR)
    index = Token(next(reversed(m.bound), "i"), node.start, node.end)
    return m.term(Node("sub", (node,), node.start, node.end, (index,)))


def _is_about_the_sample(m: Meaning) -> bool:
    """A statement that speaks of a parameter or an error is about the population."""
    unobserved = (label for label in m.scope.uses if letter_of(label)[0] == "\\" and not label.startswith(r"\hat"))
    return r"\hat y" in m.scope.modelled and "given" not in m.above and not any(unobserved)


@readers.reads("call")
def _sample_moment(m: Meaning, node: Node) -> Term | None:
    name, count = node.data
    if count != len(node.args) or (name, count) not in (("var", 1), ("sd", 1), ("cov", 2), ("corr", 2)):
        return None
    if not _is_about_the_sample(m):
        return None
    columns, shape = [m.term(arg) for arg in node.args], m.lookup(r"\hat y", node).shape
    if any(column.shape != shape for column in columns) or not m.takes(Alternative.SAMPLE):
        return None
    n, i = build.size(shape[0]), build.index("m", shape[0])
    divisor = n if name != "corr" and m.takes(Alternative.DIVISOR) else build.size(shape[0].minus(ONE))

    def covariance(a: Term, b: Term) -> Term:
        means = (build.div(build.sum(i, build.entry(column, i)), n) for column in (a, b))
        gaps = (build.sub(build.entry(column, i), mean) for column, mean in zip((a, b), means, strict=True))
        return build.div(build.sum(i, build.mul(*gaps)), divisor)

    found = covariance(columns[0], columns[-1])
    if name == "corr":
        return build.div(found, build.sqrt(build.mul(*(covariance(column, column) for column in columns))))
    return build.sqrt(found) if name == "sd" else found
