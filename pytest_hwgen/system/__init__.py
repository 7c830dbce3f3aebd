"""Processes, the cache and files."""
