"""Rules of docs/code.md that the import check cannot see."""

import ast
from collections import Counter
from pathlib import Path

from zslengine.methods.registry import package_names

ROOT = Path(__file__).parents[1]
SOURCES = {
    file.relative_to(ROOT).as_posix(): ast.parse(file.read_text(encoding="utf-8"))
    for folder in ("zslengine", "app")
    for file in (ROOT / folder).rglob("*.py")
}


def nodes(kind):
    return [(file, node) for file, tree in SOURCES.items() for node in ast.walk(tree) if isinstance(node, kind)]


def test_only_its_package_the_registry_and_the_built_in_list_name_a_method():
    # These three are also plain words: for a key of the JSON, a table or a cache.
    names = set(package_names()) - {"phrases", "marks", "teacher"}
    assert {
        file
        for file, node in nodes(ast.Constant)
        if node.value in names and not file.startswith(f"zslengine/methods/{node.value}/")
    } == {"zslengine/methods/registry.py", "zslengine/store/catalogue.py"}
    compared = [
        file
        for file, node in nodes(ast.Compare)
        if ast.unparse(node.left).endswith("method")
        and any(getattr(each, "value", None) in package_names() for each in ast.walk(node))
    ]
    assert not compared


def test_no_page_or_pipeline_reads_a_runs_arrays():
    assert not [
        file
        for file, node in nodes(ast.Call)
        if ast.unparse(node.func).endswith((".read_arrays", "read_features"))
        and file.startswith(
            ("app/", "zslengine/pipelines/", "zslengine/analysis/", "zslengine/charts/", "zslengine/cli/")
        )
    ]


def test_no_two_classes_share_a_name():
    assert [name for name, count in Counter(node.name for _, node in nodes(ast.ClassDef)).items() if count > 1] == []
