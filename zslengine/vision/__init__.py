"""The backbone, its cache, and the heads that find a bird and its parts."""
