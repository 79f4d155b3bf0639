"""The games as environments, for those who bring their own learner."""
