"""What serves one game only. It reaches the rest through the registries."""
