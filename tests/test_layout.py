"""The shape of the package. The contract on layers is in pyproject.toml."""

import graphlib

import grimp
from support import ROOT


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph("symprob", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports)


def test_the_tests_mirror_the_packages():
    packages = {path.parent.name for path in (ROOT / "symprob").glob("*/__init__.py")}
    folders = {path.parent.name for path in (ROOT / "tests").glob("*/test_*.py")}
    assert folders == packages | {"crossed"}
