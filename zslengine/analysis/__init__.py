"""Views of a trained model."""
