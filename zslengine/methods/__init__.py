"""One zero-shot method a file, behind one fit/score interface."""
