"""A sorted folder for the explorer: each photo's answer from the text alone, beside the sort's."""

from functools import cached_property
from typing import Any

import numpy as np

from zslengine.analysis.embeddings.thumbnails import data_url
from zslengine.charts.class_colours import spread_colours
from zslengine.charts.embeddings import as_shares, packed
from zslengine.core.errors import UserError
from zslengine.core.files import digest_values
from zslengine.maps.layouts import Layout
from zslengine.maps.neighbours import distance_of, nearest, unit
from zslengine.maps.settings import LayoutSettings
from zslengine.pipelines.sorting.folder_map import folder_map
from zslengine.pipelines.sorting.sorted_folder import SortedFolder, printable
from zslengine.store.guides.guide import NOT_LISTED

NEIGHBOURS = 6
_GREY = "#A9B4BE"
_STATUSES = ("named", "doubtful", "not listed", "corrected")


class FolderScene:
    """It serves the explorer both as a `Scene` and as its `Thumbnails`. A dot is a photo with a bird."""

    def __init__(self, folder: SortedFolder) -> None:
        self.folder, self.map = folder, folder_map(folder)
        self.photos = np.arange(len(self.map.photos))  # every one is drawn
        if len(self.photos) < 2:
            raise UserError("A map needs two photos with a bird, and this folder has fewer. Sort a larger one.")

    @property
    def story(self) -> str:
        changed, helped = int((self.map.before != self.map.after).sum()), not self.folder.request.alone
        left = (
            "each photo is named alone from the species' texts, which also place the diamonds"
            if self.map.has_text
            else "each photo is named alone from the guide's example photos"
        )
        right = "the photos help each other, and all the evidence counts" if helped else "all the evidence counts"
        return (
            f"Each dot is one of {len(self.photos):,} photos. On the left, {left}. On the right, {right}, "
            f"which changes {changed:,} of the answers. With no labels, their accuracy is unknown."
        )

    @cached_property
    def data(self) -> dict[str, Any]:
        drawn, folder, count = self.map, self.folder, len(self.photos)
        names = [*drawn.species, NOT_LISTED][: max(drawn.before.max(), drawn.after.max()) + 1]
        centres = [np.r_[own, [[np.nan] * 2]][: len(names)] for own in (drawn.text_centres, drawn.moved_centres)]
        places = np.array([self._name_position(label) for label in range(len(names))])
        statuses = [_STATUSES.index("corrected" if photo.corrected else photo.status) for photo in self.map.photos]
        titles = ("From the text alone" if drawn.has_text else "Each photo alone", "As sorted")
        meanings = ("Its centre from its text", "Its centre among the photos that it was given")
        models = list(map(self._model, titles, meanings, (drawn.before, drawn.after), centres))
        layouts = [self._layout(places, centres)]
        moved = [("line", "moved by the photos", "from the hollow diamond")] if drawn.has_text else []
        return {
            "id": digest_values(folder.name, names, models, layouts, statuses),
            "name": folder.name,
            "folder": {
                "among": f"named among the {len(folder.guide.species):,} species of {folder.guide.name}",
                "key": [("diamond", "a species' centre"), *moved],
                "statuses": [status.capitalize() for status in _STATUSES],
                "statusOf": packed(np.array(statuses)),
            },
            "nouns": ("species", "species"),
            "classes": [
                {"name": name, "unseen": True, "colour": _GREY if name == NOT_LISTED else colour}
                for name, colour in zip(names, self._colours(places), strict=True)
            ],
            "labels": packed(drawn.after),
            "unlabelled": packed(np.ones(count)),
            "scopes": {"unlabelled": count},
            "steps": [0],
            "usaFrom": None,
            "cause": "the sort",
            "models": models,
            "layouts": layouts,
            "notes": [
                "Both panels share one layout, and a map distorts distances. A centre from the text is drawn among the "
                "photos that the text fits best, and a moved one in the middle of the photos that got the name. "
                "A doubtful photo has the colour of its likeliest species."
            ],
            "lacks": [],
        }

    def path(self, dot: int) -> str:
        return printable(self.map.photos[dot].photo)

    def around(self, dots: np.ndarray, scope: str) -> list[dict[str, Any]]:
        rows, cosines = nearest(self._appearance[dots], self._appearance, NEIGHBOURS + 1)
        pairs = (zip(*own, strict=True) for own in zip(rows.tolist(), distance_of(cosines).tolist(), strict=True))
        return [
            {"centres": [[], []], "neighbours": [pair for pair in own if pair[0] != dot][:NEIGHBOURS]}
            for dot, own in zip(dots, pairs, strict=True)
        ]

    def of(self, photo: int, side: int) -> dict[str, str] | None:
        picture = self.folder.picture(self.map.photos[photo])
        return None if picture is None else {"url": data_url(picture, side), "by": ""}

    @cached_property
    def _appearance(self) -> np.ndarray:
        return unit(self.folder.appearance[np.array([photo.row for photo in self.map.photos])])

    def _name_position(self, label: int) -> np.ndarray:
        """By the middle one of its photos."""
        answers = self.map.after if label in self.map.after else self.map.before
        dots = self.map.positions[answers == label]
        return dots[np.linalg.norm(dots - np.median(dots, axis=0), axis=1).argmin()]

    def _colours(self, places: np.ndarray) -> list[str]:
        commonest_first = np.argsort(-np.bincount(self.map.after, minlength=len(places)), kind="stable")
        return spread_colours(places, np.arange(len(places)), commonest_first)

    def _model(self, title: str, meaning: str, answers: np.ndarray, centres: np.ndarray) -> dict[str, Any]:
        return {
            "title": title,
            "centre": meaning,
            "lacksCentre": np.isnan(centres[:, 0]).tolist(),
            "h": None,
            "contests": {"unseen": {"named": packed(answers), "right": packed(np.zeros(1))}},
            "scopes": {"unlabelled": {"classes": {"photos": np.bincount(answers, minlength=len(centres)).tolist()}}},
        }

    def _layout(self, places: np.ndarray, centres: list[np.ndarray]) -> dict[str, Any]:
        count, trustworthiness = len(self.photos), self.folder.stored.contents.trustworthiness
        layout = Layout(LayoutSettings(projection="tsne"), self.map.positions, count, trustworthiness)

        def shares(points: np.ndarray) -> dict[str, str]:
            return packed(np.round(as_shares(np.nan_to_num(points), layout) * 65535), "uint16")

        return {
            "key": layout.settings.key,
            "title": "Principal axes" if trustworthiness is None else layout.settings.title,
            "trustworthiness": trustworthiness,
            "fitted": count,
            "total": count,
            "photos": shares(layout.photos),
            "visual": {"unlabelled": shares(places)},
            "semantic": [{"unseen": shares(own)} for own in centres],
        }
