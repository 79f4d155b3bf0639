"""The public calls: they check the arguments, join the algorithms and shape the result."""
