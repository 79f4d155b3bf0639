"""The agent of Rossato, Silva and Assunção, "A Markovian model for the Game of Truco" (2020)."""
