"""What `compare` measures of a game: its luck, its hidden information and its size."""
