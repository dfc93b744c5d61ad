"""The notebooks in examples/ run from top to bottom, and show their results as mathematics."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.ipynb")), ids=lambda path: path.name)
def test_it_runs(path):
    nbformat, nbclient = pytest.importorskip("nbformat"), pytest.importorskip("nbclient")
    notebook = nbformat.read(path, as_version=4)
    nbclient.execute(notebook, cwd=str(ROOT), timeout=300, shutdown_kernel="immediate")
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = "\n".join(output.data.get("text/markdown", "") for output in outputs if "data" in output)
    assert r"\begin{aligned}" in shown
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
