"""The agents. Each module or folder here lists its own, in `AGENTS`; `roster.py` finds them."""
