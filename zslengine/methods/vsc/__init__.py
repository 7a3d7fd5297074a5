"""Visual structure constraint (Wan et al., 2019)."""
