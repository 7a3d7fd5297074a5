"""The CUB columns of AIBE's Tables 3-6 and Figure 4."""

from collections.abc import Sequence
from typing import Any

from benchmarks.lab import Lab, chosen
from benchmarks.markdown import choice, printed, spread, table
from zslengine.store.catalogue import BUILT_IN
from zslengine.store.run import RunFolder

SPLITS = ("ss", "ps")
RESNET = "timm/resnet50.a1_in1k"
# The built-in detector run holds the frozen backbone's features and the Proposed Split's image lists.
FROZEN: dict[str, Any] = {"features": BUILT_IN["detector"]}
AIBE_SEARCH = {"usa_weight": [0.1, 1], "weight_decay": [1e-5, 1e-4]}
VSC_SEARCH = {"matching_weight": [0.1, 1], "weight_decay": [1e-5, 1e-4]}
GENERALISED = ("unseen", "seen", "h")
TWIN = ("without_usa",)

BySplit = dict[str, list[RunFolder]]


def frozen_backbone(lab: Lab) -> list[str]:
    aibe = {split: lab.row("aibe", split, AIBE_SEARCH, **FROZEN) for split in SPLITS}
    vsc = {split: lab.row("vsc", split, VSC_SEARCH, **FROZEN) for split in SPLITS}

    def ablated(**change: Any) -> BySplit:
        changes = {key: [value] for key, value in change.items()}
        return {split: lab.row("aibe", split, chosen(aibe[split][0]) | changes, **FROZEN) for split in SPLITS}

    embeddings = {
        "FCE": ablated(embedding="fce"),
        "GAE": ablated(embedding="gae"),
        "AGAE": aibe,
        "AGAE, identity graph": ablated(neighbours=0),
    }
    return [
        table(
            "Table 3: the embedding; validated settings, three seeds",
            ["", "SS", "PS", "SS without USA", "PS without USA", "published SS / PS"],
            [
                [name, *_accuracies(runs), *_accuracies(runs, TWIN), printed("Table 3", name, SPLITS)]
                for name, runs in embeddings.items()
            ],
        ),
        table(
            "Tables 4-6: USA, and VSC; validated settings, three seeds",
            [*_HEADER, "published SS / PS", "published unseen / seen / H"],
            [
                ["Without USA", *_figures(aibe, TWIN), printed("Table 4", "Without USA", SPLITS), "-"],
                *(
                    [name, *_figures(runs), printed("Table 5", name, SPLITS), _printed_generalised(name)]
                    for name, runs in (("AIBE", aibe), ("VSC (WDVSc)", vsc))
                ),
            ],
        ),
        _choices({"AIBE": aibe, "VSC": vsc}),
    ]


def resnet(lab: Lab) -> list[str]:
    aibe = {split: lab.row("aibe", split, AIBE_SEARCH, backbone=RESNET) for split in SPLITS}
    rows = [["Without USA", *_figures(aibe, TWIN)], ["AIBE", *_figures(aibe)]]
    return [table(f"Tables 4-6 on `{RESNET}`", _HEADER, rows), _choices({"AIBE": aibe})]


def mean_teacher(lab: Lab) -> list[str]:
    frozen = lab.run("aibe", "ps", AIBE_SEARCH, **FROZEN)
    runs = {"Frozen backbone": frozen}
    for name, settings in (("Without UVC", {"uvc_weight": [0]}), ("With UVC", {})):
        runs[name] = lab.run("aibe", "ps", chosen(frozen), features=lab.run("teacher", "ps", settings).name)
    rows = [
        [name, spread([run], "zsl"), spread([run], "h"), spread([run], *TWIN, "zsl"), printed("Figure 4", name, ["ps"])]
        for name, run in runs.items()
    ]
    return [
        table(
            "Figure 4: the visual stage; validated settings, seed 0 alone",
            ["", "PS", "H", "PS without USA", "published PS"],
            rows,
        )
    ]


_HEADER = ["", "SS", "PS", "PS unseen", "PS seen", "PS H"]


def _accuracies(runs: BySplit, twin: Sequence[str] = ()) -> list[str]:
    return [spread(runs[split], *twin, "zsl") for split in SPLITS]


def _figures(runs: BySplit, twin: Sequence[str] = ()) -> list[str]:
    return [*_accuracies(runs, twin), *(spread(runs["ps"], *twin, figure) for figure in GENERALISED)]


def _printed_generalised(method: str) -> str:
    return " / ".join(printed("Table 6", method, ["ps"], figure) for figure in GENERALISED)


def _choices(methods: dict[str, BySplit]) -> str:
    rows = [[name, *(choice(runs[split][0]) for split in SPLITS)] for name, runs in methods.items()]
    return table("Chosen on validation classes", ["", "SS", "PS"], rows)
