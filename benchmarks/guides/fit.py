"""Write assets/calibration from CUB's training photos and a folder of other species: python -m benchmarks.guides.fit"""

from pathlib import Path
from typing import Annotated

import typer

from benchmarks.guides.fitting import fit_constants
from benchmarks.guides.novelty import fit_novelty, held_out_scores, novelty_rows
from benchmarks.guides.training_birds import read_training_birds
from benchmarks.guides.validation import folds_of, validation_table
from benchmarks.markdown import fill, table
from zslengine.cli.terminal import TerminalProgress
from zslengine.core.files import write_json
from zslengine.core.settings import DEFAULT_IMAGE_TEXT_MODEL
from zslengine.guides.constants import CONSTANTS_FILE
from zslengine.methods.common.novelty import NOVELTY_FILE


def main(
    folder: Annotated[Path, typer.Argument(help="Species that CUB lacks: species.csv, articles/ and images/.")],
    page: Annotated[Path | None, typer.Option(help="Also cross-validate, and write the tables into this page.")] = None,
) -> None:
    with TerminalProgress() as progress:
        birds = read_training_birds(folder, progress)
    groups = held_out_scores(birds.vectors)
    write_json(NOVELTY_FILE, (novelty := fit_novelty(groups)).model_dump())
    constants = fit_constants(DEFAULT_IMAGE_TEXT_MODEL, birds.with_model, birds.with_any, birds.halves)
    write_json(CONSTANTS_FILE, constants.model_dump())
    if page:
        header = ["birds", "with the run's own calibration", "as shipped"]
        tables = [
            validation_table(birds, folds_of(birds, DEFAULT_IMAGE_TEXT_MODEL)),
            table("CUB's confidence: warned / `named` / given over 99%", header, novelty_rows(groups, novelty)),
        ]
        fill(page, "guide-validation", tables)


if __name__ == "__main__":
    typer.run(main)
