import csv
import io

import pandas as pd

from zslengine.core.table_export import to_csv, to_latex


def test_a_csv_holds_no_formula_and_keeps_numbers_as_numbers():
    table = pd.DataFrame({"=run": ["=1+1", " @a", "-b", 'c, "d"'], "H": [-1.26, 2, None, 4], "AUSUC": 0.3041})
    assert list(csv.reader(io.StringIO(to_csv(table)))) == [
        ["'=run", "H", "AUSUC"],
        ["'=1+1", "-1.3", "0.304"],
        ["' @a", "2.0", "0.304"],
        ["'-b", "", "0.304"],
        ['c, "d"', "4.0", "0.304"],
    ]


def test_a_formula_after_a_semicolon_is_text_too():
    assert to_csv(pd.DataFrame({"Class": ["Gull;=1+1", "Tern; red-billed"]})).splitlines()[1:] == [
        "Gull;'=1+1",
        "Tern; red-billed",
    ]


def test_latex_escapes_headings_and_names():
    table = pd.DataFrame({"my_run": ["[a] \\b{c}\n& 5% #$", "*~^<>|"], "Photos": [3, 12]})
    assert to_latex(table).splitlines()[1:] == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"my\_run & Photos \\",
        r"\midrule",
        r"{[}a] \textbackslash{}b\{c\} \& 5\% \#\$ & 3 \\",
        r"{*}\textasciitilde{}\textasciicircum{}\textless{}\textgreater{}\textbar{} & 12 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]
