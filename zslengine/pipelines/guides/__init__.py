"""Making guides, and naming one photo by a guide."""
