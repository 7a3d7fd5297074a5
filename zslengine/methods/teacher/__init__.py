"""AIBE's visual stage: a backbone fine-tuned as a Mean Teacher."""
