"""How exploitable a policy is: best responses and lower bounds."""
