"""How work and results are shown: bars, tables and plots."""
