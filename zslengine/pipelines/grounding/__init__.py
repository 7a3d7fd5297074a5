"""Photo to grounding."""
