"""The reader of a user's own data folder."""
