"""HTML pages that are one file and work offline.

A plain string is always text, and is escaped; only `Markup` passes as HTML.
"""

from markupsafe import Markup

from derivations.pages.markup import join, math, prose, table, tag
from derivations.pages.shell import Entry, page

__all__ = ["Entry", "Markup", "join", "math", "page", "prose", "table", "tag"]
