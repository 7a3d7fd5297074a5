from collections import defaultdict

from zslengine.core.progress import Progress


class Curves(Progress):
    def __init__(self):
        self.values = defaultdict(list)

    def record(self, curve, series, step, value):
        self.values[curve].append(value)
