"""Workspace, files, settings, metrics and errors."""
