"""One thin page a file: controls in, figures out, no arithmetic."""
