"""`check`: from paths to findings, on all cores."""

import os
from collections.abc import Sequence

from derivations.documents.checked import Checked
from derivations.documents.workspace import Progress, Workspace


def check(
    *paths: str | os.PathLike[str],
    text: str | None = None,
    model: str | None = None,
    given: Sequence[str] | str = (),
    jobs: int | None = 1,
    progress: Progress | None = None,
) -> Checked:
    r"""Give a verdict to every relation in these documents and folders, or in a `text` of Markdown or LaTeX.

    `model` and `given` apply to every page. `jobs` is the number of processes, or None for one on each core. If no
    document can be read, it raises `InputError`; if some can, the others are named in `errors`.

    >>> check(text=r"Let $H = X (X^T X)^{-1} X^T$. Then $H H = H$.").summary
    '2 relations in 1 file: 1 proved, 0 refuted, 0 tested, 0 undecided, 0 unread, 1 assumed'
    """
    return Workspace(model, given, remembers=False).check(*paths, text=text, jobs=jobs, progress=progress)
