"""A game walked into arrays, and the kernels over them."""
