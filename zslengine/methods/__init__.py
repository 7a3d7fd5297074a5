"""One package a method, and what they all stand on. See docs/code.md."""
