"""The phrases of a description that say how a bird looks."""
