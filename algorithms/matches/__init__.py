"""Playing a match's games, and scoring them."""
