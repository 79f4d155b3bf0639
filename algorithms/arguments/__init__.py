"""What people type and pass: specs, numbers, and the registries that specs name."""
