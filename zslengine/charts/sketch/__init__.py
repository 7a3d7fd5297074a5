"""A field-guide sketch of a bird, as SVG: painted from field marks and posed by keypoints."""
