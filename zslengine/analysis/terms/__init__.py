"""The links between terms and parts."""
