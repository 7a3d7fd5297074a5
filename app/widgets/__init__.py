"""A folder for each page's pieces, and one for those that pages share."""
