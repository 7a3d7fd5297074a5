"""The network that describes a small area of a bird, be it a site or one patch, in the space of phrases."""

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, gelu

from zslengine.birds.marks.colours import palette, palette_shares
from zslengine.birds.marks.evidence import COLOUR_SITES, Evidence, find_sites, gather_evidence, sites_in_view
from zslengine.birds.parts.detector import Detections
from zslengine.birds.phrases.maps import BirdLooks
from zslengine.core.files import Arrays

HIDDEN = 128
# Patch features give the species away at any site. Kept weak, they leave each site's own pixels to explain a phrase.
PATCH_GAIN, COLOUR_GAIN, DROPOUT = 0.3, 5.0, 0.5
PIXELS_A_PATCH = 6
# The `alike` of a patch that is as likely on the bird as not.
ON_BIRD_FROM = 1.2


class AreaEncoder(nn.Module):
    """It is not told which site it sees, so it reads any patch as well."""

    centre: Tensor
    spread: Tensor
    usual_colours: Tensor

    def __init__(self, backbone_width: int, width: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(backbone_width))
        self.register_buffer("spread", torch.ones(()))
        self.register_buffer("usual_colours", torch.zeros(2 * len(palette())))
        self.dropout = nn.Dropout(DROPOUT)
        self.patches = nn.Linear(backbone_width, HIDDEN, bias=False)
        self.colours = nn.Linear(2 * len(palette()), HIDDEN)
        self.output = nn.Linear(HIDDEN, width)

    def standardise_for(self, evidence: Evidence) -> None:
        features, colours = _areas(evidence)
        self.centre, self.usual_colours = features.mean(dim=(0, 1)), colours.sqrt().mean(dim=(0, 1))
        self.spread = (features - self.centre).std().clamp(min=1e-3)

    def forward(self, features: Tensor, colours: Tensor) -> Tensor:
        """`colours` are the palette's shares in the area's core, and then in all of it."""
        form = self.patches(self.dropout(PATCH_GAIN * (features - self.centre) / self.spread))
        return self.output(gelu(form + self.colours(COLOUR_GAIN * (colours.sqrt() - self.usual_colours))))

    def sites(self, evidence: Evidence) -> Tensor:
        """(photos, sites, width), zero where out of sight."""
        return self(*_areas(evidence)) * evidence.visible[:, :COLOUR_SITES, None]

    @torch.no_grad()
    def look(self, crop: Image.Image, patches: Tensor, found: Detections, marks: np.ndarray) -> BirdLooks:
        patches, side = patches.float().cpu(), patches.shape[1]
        evidence = gather_evidence([crop], patches[:, 0, 0], patches, found)
        centres, _, _, alike, shares = (table[0, :COLOUR_SITES] for table in find_sites([crop], patches, found))
        visible = torch.from_numpy(sites_in_view(found)[0, :COLOUR_SITES])
        pixels = torch.from_numpy(np.array(crop.resize((side * PIXELS_A_PATCH,) * 2, Image.Resampling.BOX)))
        core = avg_pool2d(palette_shares(pixels.float()).permute(2, 0, 1), PIXELS_A_PATCH)
        around = avg_pool2d(core, 3, stride=1, padding=1, count_include_pad=False)
        colours = torch.cat([core, core.lerp(around, 0.5)]).permute(1, 2, 0)
        on_bird = (3 * ((alike * visible[:, None]).amax(dim=0) - ON_BIRD_FROM)).sigmoid()
        tables = (
            self.sites(evidence)[0], visible, centres, self(patches[0], colours),
            shares.unflatten(1, (side, side)), on_bird.view(side, side),
        )  # fmt: skip
        return BirdLooks._make([*(table.numpy() for table in tables), marks])

    def arrays(self) -> Arrays:
        return {name: value.half().cpu().numpy() for name, value in self.state_dict().items()}

    @classmethod
    def restore(cls, arrays: Arrays) -> "AreaEncoder":
        encoder = cls(len(arrays["centre"]), len(arrays["output.bias"]))
        encoder.load_state_dict({name: torch.tensor(value) for name, value in arrays.items()})
        return encoder.eval()


def _areas(evidence: Evidence) -> tuple[Tensor, Tensor]:
    return evidence.features[:, :COLOUR_SITES].float(), evidence.colours[:, :, :2].flatten(2).float()
