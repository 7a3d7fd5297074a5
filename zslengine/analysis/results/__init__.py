"""Recognisers' figures, predictions and mistakes."""
