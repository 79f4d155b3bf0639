"""The benchmark suite, and its shipped figures, which `scripts/suite.py` makes."""
