"""Fit the constants of field guides, and measure guides on species that the fit never saw."""
