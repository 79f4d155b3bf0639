"""What every algorithm may need: results, estimates, files, memory, workers and specs."""
