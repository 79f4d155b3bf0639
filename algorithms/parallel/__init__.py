"""Running tasks in worker processes and on clusters."""
