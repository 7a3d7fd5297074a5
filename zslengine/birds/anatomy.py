"""A bird's parts: head to beak's seven, as each data set of birds declares them."""

from zslengine.data.benchmarks import cub, nabirds
from zslengine.data.dataset import OWN

BIRD = cub.ANATOMY
ALL_PARTS = BIRD.parts
# The built-in detector finds the parts of a user's own birds.
ANATOMIES = {"CUB": BIRD, "NABirds": nabirds.ANATOMY, OWN: BIRD}
