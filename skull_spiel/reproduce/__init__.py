"""The papers' figures beside ours. A module a game, each with `reproduce(effort) -> Report`."""
