"""Measurements that the docs report, and the commands that repeat them."""
