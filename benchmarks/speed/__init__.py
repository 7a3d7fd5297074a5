"""Each speed and memory figure, measured beside its baseline."""
