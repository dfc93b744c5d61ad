"""The page that `regproof fit --report` writes: the fit, its plots, and the derivation of each formula."""

import io
from base64 import b64encode
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from derivations.files import REPORT, write_output
from derivations.library import theorem_sections
from derivations.pages import Entry, Markup, join, page, table, tag
from numeric import plots
from numeric.analysis import Analysis, summary
from numeric.analysis.advice import Check

_MOST_ROWS = 8
_OPENING = (
    "Each linked statistic leads here, to its formula and the steps that give it. X has a row for each of the n "
    "observations and a column for each of the p coefficients, y is the response, ê holds the residuals, "
    "S is the residual standard error, and hᵢ is the leverage of row i."
)
_STYLE = """
h1 { font: 600 1.45rem/1.35 var(--mono); }
.plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 21rem), 1fr)); gap: 0 1.5rem; }
.plots img { width: 100%; }
"""


class _Plot(NamedTuple):
    draw: Callable[..., Any]
    title: str
    reading: str
    theorem: str
    needs_normal_errors: bool = False


_PLOTS = [
    _Plot(
        plots.residual_plot,
        "Residuals against fitted values",
        "A curve shows that a term is missing, and a funnel that the variance is not constant.",
        "fitted_orthogonal_to_residuals",
    ),
    _Plot(
        plots.qq_plot,
        "Normal QQ plot",
        "With normal errors the points follow the line.",
        "standardised_residual",
        needs_normal_errors=True,
    ),
    _Plot(
        plots.leverage_plot,
        "Residuals against leverage",
        "A row that is far to the right and far from 0 pulls the fit towards itself.",
        "cooks_distance",
    ),
    _Plot(
        plots.sequence_plot,
        "Residuals in the order of the rows",
        "Runs and drifts show errors that are not independent.",
        "durbin_watson",
    ),
]


def write_report(analysis: Analysis, path: str | Path) -> None:
    """Write one HTML file that works offline."""
    write_output(path, _Report(analysis).page(), REPORT)


class _Report:
    """Writes the sections, and keeps the names of the theorems that they link to."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.linked: list[str] = []

    def page(self) -> str:
        sections = {
            "Worth a look": self.advice(),
            "Coefficients": self.coefficients(),
            "The fit": self.statistics(),
            "Plots": self.plots(),
            "Most influential rows": self.rows(),
            "Other checks": self.notes([check for check in self.analysis.checks if not check.concern]),
        }
        sections["Derivations"] = self.derivations()
        contents = [Entry(title.lower().replace(" ", "-"), title) for title, body in sections.items() if body]
        body = (tag("section", tag("h2", entry.label), sections[entry.label], id=entry.id) for entry in contents)
        subtitle = summary.heading(self.analysis).replace(source := self.analysis.source.title, Path(source).name)
        return page(self.analysis.formula, *body, subtitle=subtitle, contents=contents, style=_STYLE)

    def link(self, text: str, theorem: str | None) -> object:
        if theorem is None:
            return text
        self.linked.append(theorem)
        return tag("a", text, href=f"#{theorem}")

    def notes(self, checks: Sequence[Check]) -> Markup:
        return join(
            tag(
                "p",
                tag("strong", self.link(check.topic, check.theorem), ". "),
                check.text,
                class_=f"note {'warn' if check.concern else 'good'}",
            )
            for check in checks
        )

    def advice(self) -> Markup:
        nothing = tag("p", "Nothing stands out in the checks. The plots may still show something.", class_="note good")
        return self.notes(self.analysis.advice) or nothing

    def columns(self, columns: Sequence[summary.Column]) -> Markup:
        header = [self.link(column.name, column.theorem) for column in columns]
        return table(header, zip(*(column.cells for column in columns), strict=True), range(1, len(columns)))

    def coefficients(self) -> Markup:
        legend = (tag("p", sentence, class_="muted") for sentence in summary.legend(self.analysis))
        return join([self.columns(summary.coefficients(self.analysis)), *legend])

    def statistics(self) -> Markup:
        figures = summary.statistics(self.analysis)
        return table(["statistic", "value"], [(self.link(name, theorem), value) for name, value, theorem in figures])

    def plots(self) -> Markup | None:
        if self.analysis.is_exact:
            return None
        shown = [plot for plot in _PLOTS if self.analysis.family is None or not plot.needs_normal_errors]
        if self.analysis.design.instruments is not None:  # its residuals are meant to rise or fall with the fit
            shown = [plot for plot in shown if plot.draw is not plots.residual_plot]
        return tag("div", *map(self.figure, shown), class_="plots")

    def figure(self, plot: _Plot) -> Markup:
        svg = io.BytesIO()
        plot.draw(self.analysis.influence).savefig(svg, format="svg", metadata={"Date": None})
        image = tag("img", src=f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}", alt=plot.title)
        return tag("figure", image, tag("figcaption", self.link(plot.title, plot.theorem), ". ", plot.reading))

    def rows(self) -> Markup | None:
        return None if self.analysis.is_exact else self.columns(summary.influential(self.analysis, _MOST_ROWS))

    def derivations(self) -> Markup:
        opening = _OPENING
        if self.analysis.family is not None:
            opening += (
                " This model is fitted by repeated weighted least squares. The formulas of least squares describe"
                " the last of those steps, so they hold for the model only approximately."
            )
        elif self.analysis.design.instruments is not None:
            opening += (
                " In this two-stage fit, X stands for its projection on the instruments, although ê is taken from the"
                " columns themselves. The measures of influence hold that projection fixed, so they are approximate."
            )
        elif self.analysis.design.weights is not None:
            opening += " Those for plain least squares apply once each row is multiplied by the root of its weight."
        return join([tag("p", opening), theorem_sections(list(dict.fromkeys(self.linked)))])
