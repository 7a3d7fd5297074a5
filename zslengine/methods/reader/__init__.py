"""The learnt reader: words tied to a bird's parts by captions, not by a list."""
