"""Where on a bird each word points, and how it looks there. Captions alone teach both."""
