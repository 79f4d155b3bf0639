"""What a game is written with, and the engine that runs any game so written."""
