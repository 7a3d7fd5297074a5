import numpy as np
import pytest

from zslengine.methods.task import Task


@pytest.fixture(scope="module")
def world():
    """Each class's centre follows from its attributes only in part, which leaves a gap for USA to close."""
    random = np.random.default_rng(0)
    attributes = random.normal(size=(40, 6))
    centres = attributes @ random.normal(size=(6, 24)) + random.normal(size=(40, 24))
    labels = np.repeat(np.arange(40), 15)
    features = centres[labels] + 0.5 * random.normal(size=(600, 24))
    seen = labels < 34
    task = Task(features[seen], labels[seen], attributes, np.arange(40) >= 34, features[~seen])
    return task, centres / np.linalg.norm(centres, axis=1, keepdims=True)
