"""The CUB columns of head to beak's Tables 1-2, and its figures on the parts."""

from typing import Any

from benchmarks.lab import Lab
from benchmarks.markdown import choice, printed, spread, table
from zslengine.birds.anatomy import ANATOMIES
from zslengine.store.catalogue import BUILT_IN, detector_of

SPLITS = ("scs", "sce")
DETECTOR_FIGURES = {
    "pck": "keypoint PCK",
    "proposal_precision": "precision of the proposals",
    "part_precision": "part-box precision",
    "part_recall": "part-box recall",
}


def text_models(lab: Lab) -> list[str]:
    whole = {"features": BUILT_IN["detector"]}
    rows = {
        name: {split: lab.row(method, split, settings, articles=lab.articles, **inputs) for split in SPLITS}
        for name, method, settings, inputs in (
            ("PZSC-DET", "pzsc", {}, {}),
            ("PZSC-ATN", "pzsc", {"boxes": ["annotated"]}, {}),
            ("PZSC-DET, stopped early", "pzsc", {"tolerance": [0.03]}, {}),
            ("ESZSL", "eszsl", {}, whole),
            ("ZSLNS", "zslns", {}, whole),
            ("ESZSL on parts", "eszsl", {"features": ["parts"]}, {}),
        )
    }
    parts = ANATOMIES["CUB"].parts
    detectors = {split: [detector_of(run) for run in rows["PZSC-DET"][split]] for split in SPLITS}
    return [
        table(
            "Tables 1-2: recognition from articles",
            ["", "SCS", "SCE", "SCS per photo", "SCE per photo", "SCS AUSUC", "published SCS / SCE"],
            [
                [
                    name,
                    *(spread(runs[split], figure) for figure in ("zsl", "zsl_per_photo") for split in SPLITS),
                    spread(runs["scs"], "ausuc"),
                    printed("Table 1" if name == "PZSC-ATN" else "Table 2", name, SPLITS),
                ]
                for name, runs in rows.items()
            ],
        ),
        table(
            "Each part alone, SCS",
            ["", *parts],
            [
                [name, *(spread(rows[name]["scs"], "zsl_by_part", part) for part in parts)]
                for name in ("PZSC-DET", "PZSC-ATN")
            ],
        ),
        table(
            "The detector",
            ["", *DETECTOR_FIGURES.values()],
            [
                [split.upper(), *(spread(runs, figure) for figure in DETECTOR_FIGURES)]
                for split, runs in detectors.items()
            ],
        ),
        table(
            "Chosen on validation classes",
            ["", "SCS", "SCE"],
            [[name, *(choice(runs[split][0]) for split in SPLITS)] for name, runs in rows.items()],
        ),
    ]


def part_features(lab: Lab) -> list[str]:
    """Which part feature is the default. Only validation classes have a say."""
    rows = []
    for kind in ("pooled", "encoded"):
        settings: dict[str, list[Any]] = {"part_features": [kind], "sparsity_weight": [1], "tolerance": [0.001]}
        run = lab.run("pzsc", "ps", settings, articles=lab.articles, features=BUILT_IN["detector"])
        best = max(candidate["zsl"] for candidate in run.manifest.validation)
        rows.append([kind, f"{best:.1f}", spread([run], "zsl"), choice(run)])
    return [table("Part features, Proposed Split, seed 0", ["", "validation", "unseen classes", "chosen"], rows)]
