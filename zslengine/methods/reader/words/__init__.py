"""Learn a vocabulary: which sentences are about looks, what kind each word is, and what it means."""
