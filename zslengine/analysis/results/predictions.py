"""A recogniser's answer for each photo that it was not given the label of."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from zslengine.core.errors import UserError
from zslengine.core.table_export import to_csv
from zslengine.data.splits import Role
from zslengine.store.evaluation import read_evaluation, scored_rows
from zslengine.store.run import RunFolder

# In the order of the table.
ROLES = {Role.UNLABELLED: "unlabelled", Role.TEST_UNSEEN: "unseen test", Role.TEST_SEEN: "seen test"}


def has_predictions(run: RunFolder) -> bool:
    return run.is_done and (run.folder / "evaluation.safetensors").is_file()


def predictions_table(run: RunFolder) -> pd.DataFrame:
    """A row a photo, the unlabelled ones first. For AIBE, the answers are those of the twin with USA."""
    method = run.manifest.method
    if not has_predictions(run):
        raise UserError(f"{run.name} is a {method} run, which names no photos. Choose a recogniser, such as aibe.")
    stored = read_evaluation(run)
    split, rows = stored.split, scored_rows(stored.split)
    names, roles = np.array(split.classes, object), split.roles[rows]
    table = pd.DataFrame(
        {
            "photo": [split.paths[row] for row in rows],
            "role": [ROLES[role] for role in roles],
            "label": np.where(roles == Role.UNLABELLED, "", names[stored.labels]),
            "predicted_among_unseen": np.where(roles == Role.TEST_SEEN, "", names[stored.among_unseen]),
            "predicted_among_all": names[stored.among_all],
        }
    )
    return pd.concat([table[roles == role] for role in ROLES], ignore_index=True)


def predictions_csv(run: RunFolder, redact: Callable[[str], str] = str) -> bytes:
    # The byte-order mark tells Excel the encoding. A file's name may be in none.
    return to_csv(predictions_table(run).map(redact)).encode("utf-8-sig", "backslashreplace")


def unlabelled_counts(run: RunFolder) -> pd.DataFrame:
    """How many of the unlabelled photos each class's name is given to. Empty if there are none."""
    table = predictions_table(run)
    unlabelled = table[table["role"] == ROLES[Role.UNLABELLED]]
    counts = {
        f"Named among {contest} classes": unlabelled[f"predicted_among_{contest}"].value_counts()
        for contest in ("unseen", "all")
    }
    return pd.DataFrame(counts).fillna(0).astype(int).rename_axis("Class").reset_index()
