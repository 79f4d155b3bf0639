"""Pictures of states, and games to play in a notebook or a terminal."""
