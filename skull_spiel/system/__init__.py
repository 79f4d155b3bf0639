"""What the operating system gives: whole files, Ctrl-C, cores and memory."""
