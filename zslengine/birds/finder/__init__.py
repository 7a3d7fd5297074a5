"""Find the birds in a photo."""
