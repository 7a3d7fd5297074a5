"""The `zsl` command."""
