"""The tables that the pages offer compile as they are."""

import shutil
import subprocess

import pandas as pd

from tests.released.surface import open_link
from tests.support.needs import require
from zslengine.core.table_export import to_latex
from zslengine.store.catalogue import built_in
from zslengine.store.tables import read_split

RESULTS = "/results?runs=cub-aibe&runs=cub-pzsc&runs=cub-phrases&view="
LINKS = [
    "/",
    "/terms?view=Parts+compared",
    *(RESULTS + view for view in ("Side+by+side", "Per+class", "Confusions", "Published")),
]
NAMES = ["[a] \\b{c}\n& 5% #$", "*~^<>|", "Rüppell’s – 1 ± 2°", "ʻIʻiwi", "a ≥ b → −1", "Ame\u0301lie"]  # noqa: RUF001


def test_every_table_compiles(tmp_path):
    require(shutil.which("pdflatex"), "needs pdflatex, with booktabs")
    tables = [to_latex(pd.DataFrame({"my_run": NAMES, "H": -1.25}))]
    tables.append(to_latex(pd.DataFrame({"Class": read_split(built_in("aibe")).classes})))
    for link in LINKS:
        offered = [content for name, content in open_link(link).offered.items() if name.endswith(".tex")]
        assert offered, link
        tables += [(content() if callable(content) else content).decode() for content in offered]
    opening = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text("\n\\clearpage\n".join([opening, *tables, r"\end{document}"]), "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=300)
    assert result.returncode == 0, result.stdout[-2000:]
    assert (tmp_path / "paper.pdf").read_bytes().startswith(b"%PDF")
