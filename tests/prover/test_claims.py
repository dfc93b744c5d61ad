import json

from derivations import prove, replay
from derivations.kernel.algebra import Poly, atom, of
from derivations.search import polynomials
from tests.prover.corpus import claims, each, result


@each(claims(holds=[True]))
def test_a_true_claim_is_proved_and_its_certificate_replays(claim):
    found = result(claim)
    assert "regproof failed" not in found.message
    if claim.get("open"):
        assert found.verdict != "refuted"
        return
    assert found.verdict == claim.get("verdict", "proved"), found.message
    if found.verdict == "proved":
        assert replay(json.loads(json.dumps(found.certificate)))


@each(claims(holds=[False]))
def test_a_false_claim_is_refuted(claim):
    if claim.get("open"):
        assert result(claim).verdict != "proved"
    else:
        assert result(claim).verdict == claim.get("verdict", "refuted")


@each(claims(holds=[None]))
def test_an_empty_or_ambiguous_claim_is_neither(claim):
    assert result(claim).verdict in ("undecided", "unread")


def test_most_false_claims_get_a_repair_that_is_proved():
    fixes = [result(claim).fix for claim in claims("textbook", holds=[False])]
    assert all(prove(*fix).verdict == "proved" for fix in filter(None, fixes))
    assert sum(fix is not None for fix in fixes) >= len(fixes) / 2


def test_an_estimate_that_is_stacked_from_its_parts_is_explained():
    given = [r"\hat\beta_1 = \frac{\sum x_i y_i}{\sum x_i^2}", r"\hat\beta_0 = 0"]
    assert prove(r"\sum x_i e_i = 0", "simple", given).steps


def test_a_fault_in_an_explanation_costs_only_the_explanation(monkeypatch):
    monkeypatch.setattr("derivations.explain.explain", lambda *_: 1 / 0)
    found = prove("HX = X")
    assert found.to_json()["verdict"] == "proved"
    assert not found.derivations


def test_a_factorisation_does_not_depend_on_the_order_of_the_terms():
    a, b, c = (of(atom("sym", (label,))) for label in "abc")
    p = (a + b) * (b - c) * (a * c + b)
    found = []
    for terms in (list(p.terms.items()), list(p.terms.items())[::-1]):
        polynomials.factored.cache_clear()
        polynomials._irreducibles.cache_clear()
        found.append([list(factor.terms) for factor in polynomials.factored(Poly(dict(terms)))[1]])
    assert found[0] == found[1]
    assert len(found[0]) == 3
