"""An embarrassingly simple approach to zero-shot learning (Romera-Paredes and Torr, 2015)."""
