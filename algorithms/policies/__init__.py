"""Policies, and their files."""
