"""Image and text models, devices and the feature cache."""
