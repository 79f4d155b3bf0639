"""`solve` and the calls that judge a policy."""
