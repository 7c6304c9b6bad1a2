"""Speed, memory and accuracy, measured. Run with `make bench`."""
