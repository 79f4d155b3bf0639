"""The calls that measure a policy."""
