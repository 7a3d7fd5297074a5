"""Part zero-shot classifier prediction: "Link the head to the beak" (Elhoseiny et al., 2017)."""
