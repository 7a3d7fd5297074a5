"""The part detector, and the feature table that other runs train on."""
