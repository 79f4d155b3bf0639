"""From an OpenSpiel game to its string, its compiled rules and its identity."""
