"""A trained bird locator."""

from typing import TYPE_CHECKING

from zslengine.methods.model import FindsBirds, StateDict

if TYPE_CHECKING:
    from zslengine.birds.finder.finder import BirdFinder
    from zslengine.encoders.backbone import Backbone


class LocatorModel(StateDict, FindsBirds):
    def finder(self, backbone: "Backbone") -> "BirdFinder":
        from zslengine.birds.finder.finder import BirdFinder

        return BirdFinder(self.fitted, backbone)
