"""Class centres predicted from descriptions, and aligned with unlabelled photos by optimal transport."""
