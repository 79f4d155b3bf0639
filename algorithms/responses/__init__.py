"""Responses to a policy or a bot, whose gains bound its exploitability from below."""
