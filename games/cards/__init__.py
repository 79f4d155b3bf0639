"""What card games share: sets of cards, dealing, and the flower cards."""
