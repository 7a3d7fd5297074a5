"""What all one-file methods have in common, whether or not the file is at hand."""

from zslengine.core.errors import UserError
from zslengine.core.settings import MethodSettings
from zslengine.methods.inputs.descriptions import Descriptions
from zslengine.methods.inputs.features import PhotoFeatures
from zslengine.methods.inputs.pool import UnlabelledPool
from zslengine.methods.model import Recogniser
from zslengine.methods.spec import Spec
from zslengine.methods.task import Scorer


class OneFileModel(Recogniser[Scorer]):
    def save(self, fitted: Scorer) -> None:
        """A function cannot be stored without pickling it, so the run keeps its answers alone."""

    def load(self) -> Scorer:
        raise UserError(f"{self.run.name} is a run of a one-file method, which stores no weights. Choose another.")


def one_file_spec(name: str) -> Spec:
    summary = "A method from the workspace's `methods` folder."
    return Spec(name, name, summary, MethodSettings, (PhotoFeatures, UnlabelledPool, Descriptions), OneFileModel)
