"""No module imports itself by way of others, be the import at its top or inside a function."""

from graphlib import TopologicalSorter

import pytest


def test_there_is_no_import_circle():
    grimp = pytest.importorskip("grimp")  # comes with import-linter
    graph = grimp.build_graph("derivations", "numeric", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) - {module} for module in graph.modules}
    assert set(TopologicalSorter(imports).static_order()) == graph.modules
