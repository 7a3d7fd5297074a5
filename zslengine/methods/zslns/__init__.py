"""Zero-shot learning with noise suppression (Qiao et al., 2016)."""
