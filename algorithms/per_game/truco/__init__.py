"""What suits Truco alone: its solver, its solved strategies, and an agent from a paper."""
