"""Which photos a text describes: by its looks, as captions teach, and by its kin, as other species' articles do."""
