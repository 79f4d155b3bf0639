"""Training networks by PPO. This is the only folder that imports PyTorch."""
