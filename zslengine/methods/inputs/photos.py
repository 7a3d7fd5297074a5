"""Photos on disk, for methods that learn from pixels."""

from typing import ClassVar

from zslengine.core.errors import UserError
from zslengine.data.dataset import OWN, Dataset
from zslengine.jobs.request import Request
from zslengine.methods.plan import Input, with_photos


class Photos(Input):
    annotations: ClassVar[str] = ""  # that they must come with, in words

    @classmethod
    def check_data(cls, request: Request, dataset: Dataset | None) -> None:
        if cls.annotations and dataset and dataset.name == OWN:
            raise UserError(
                f"{request.method} learns from {cls.annotations}, which your own data lacks. Train it on CUB."
            )
        with_photos(dataset, request.method)
