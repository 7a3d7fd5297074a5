"""The two paths through the engine: data to run, and photo to grounding."""
