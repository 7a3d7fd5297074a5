"""The bird finder."""
