"""The rest of a game from a public state, as a game of its own."""
