"""Strong responses to a policy or a bot, in games too large for the best one."""
