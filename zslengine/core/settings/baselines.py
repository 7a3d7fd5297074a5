"""Settings of the methods that the two papers compare themselves with."""

from zslengine.core.settings.base import DescribedSettings


class EszslSettings(DescribedSettings):
    title = "ESZSL"


class ZslnsSettings(DescribedSettings):
    title = "ZSLNS"


class VscSettings(DescribedSettings):
    title = "VSC"
