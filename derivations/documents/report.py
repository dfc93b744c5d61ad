"""A page of findings, where a click on a step opens its proof or its counterexample."""

from collections.abc import Iterator
from itertools import groupby

from derivations.documents.findings import Checked, Finding
from derivations.documents.output import marked
from derivations.explain import Derivation, explain
from derivations.latex import Claim, to_latex
from derivations.pages import Entry, Markup, join, math, page, prose, tag

TONES = {"proved": "good", "refuted": "bad", "tested": "warn", "undecided": "warn"}
STYLE = """
details.step { border-bottom: 1px solid var(--rule); }
details.step > summary { display: grid; grid-template-columns: 3.2rem 6rem minmax(0, 1fr); align-items: baseline;
  padding: 0.35rem 0; list-style: none; }
details.step > summary:hover { background: var(--panel); }
details.step .where { color: var(--muted); font: 0.78rem var(--sans); text-align: right; padding-right: 0.8rem; }
details.step .badge { justify-self: start; }
details.step .formula { overflow-x: auto; overflow-y: hidden; padding: 0.25rem 0; white-space: nowrap; }
details.step.assumed .formula, details.step.unread .formula { color: var(--muted); }
details.step > .note { margin: 0.2rem 0 0.9rem; }
details.step pre { margin: 0.4rem 0; background: var(--paper); }
details.step mark { background: none; color: var(--tone, inherit); font-weight: 600; }
details.step.refuted mark { text-decoration: underline wavy; }
details.step h4 { margin: 0.7rem 0 0.1rem; font: 600 0.8rem var(--sans); color: var(--muted); }
details.step td + td { color: var(--muted); }
.givens span { display: inline-block; max-width: 100%; margin: 0.15rem 1.4rem 0.15rem 0; overflow: auto hidden; }
"""


def proof(claim: Claim) -> Markup:
    """Return the derivation of a proved claim, with its lemmas."""
    derivation = explain(claim.context, claim.relations[0])
    if derivation is None:
        return Markup()
    lemmas = (join([tag("h4", "Lemma: ", math(to_latex(each.claim))), _lines(each)]) for each in derivation.lemmas)
    return join([tag("h4", "Proof"), _lines(derivation), *lemmas])


def _lines(derivation: Derivation) -> Markup:
    rows = (
        tag("tr", tag("td", math(rf"\displaystyle {s.latex}")), tag("td", prose(s.reason))) for s in derivation.steps
    )
    return tag("div", tag("table", *rows), class_="scroll")


def _source(finding: Finding) -> Markup:
    lines = []
    for excerpt in finding.excerpt:
        text, start, end = marked(excerpt)
        lines.append(join([f"{excerpt.number:>4}  {text[:start]}", tag("mark", text[start:end]), text[end:]]))
    return tag("pre", join(lines, "\n"))


def _details(finding: Finding) -> Iterator[Markup]:
    code = tag("code", finding.code) if finding.code else None
    yield tag("p", join([code, finding.message[:1].upper() + finding.message[1:] + "."], " "))
    yield _source(finding)
    if finding.example:
        yield join([tag("h4", "Counterexample"), tag("pre", "\n".join(finding.example))])
    if finding.fix:
        yield join([tag("h4", "This is proved"), tag("pre", finding.fix)])
    if finding.help:
        yield join([tag("h4", "Help"), tag("p", finding.help)])
    for title, formulas in (("Read with", finding.given), ("Provided", finding.conditions)):
        if formulas and finding.verdict != "unread":
            yield join([tag("h4", title), tag("div", *(tag("span", math(f)) for f in formulas), class_="givens")])
    yield Markup(finding.proof)


def _step(finding: Finding) -> Markup:
    where = f"{finding.cell}:" * bool(finding.cell) + str(finding.excerpt[0].number)
    formula = math(rf"\displaystyle {finding.typeset}") if finding.typeset else tag("code", finding.claim)
    summary = tag(
        "summary",
        tag("span", where, class_="where"),
        tag("span", finding.verdict, class_="badge"),
        tag("span", formula, class_="formula"),
    )
    return tag(
        "details",
        summary,
        tag("div", *_details(finding), class_="note"),
        class_=f"step {finding.verdict} {TONES.get(finding.verdict, '')}".strip(),
        data_search=f"{finding.verdict} {finding.code or ''} {finding.file} {finding.claim}".lower(),
        open=finding.verdict == "refuted",
    )


def report(checked: Checked) -> str:
    sections, contents = [], []
    for number, (file, found) in enumerate(groupby(checked, key=lambda finding: finding.file)):
        findings = list(found)
        mistakes = sum(finding.verdict == "refuted" for finding in findings)
        sections.append(tag("section", tag("h2", file), *map(_step, findings), id=f"file-{number}", class_="group"))
        contents.append(Entry(f"file-{number}", file + f" ({mistakes} refuted)" * bool(mistakes)))
    errors = (tag("p", error, class_="note bad") for error in checked.errors)
    return page(
        "What regproof found",
        *errors,
        *sections,
        subtitle=checked.summary,
        contents=contents,
        search="Filter, as in: refuted",
        style=STYLE,
    )
