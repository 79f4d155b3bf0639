"""The rows of `scripts/benchmark`. Every module here but `harness` has a `rows()`."""
