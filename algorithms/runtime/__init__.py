"""Running any game's compiled rules: position stack, hash table, sampled worlds and playouts."""
