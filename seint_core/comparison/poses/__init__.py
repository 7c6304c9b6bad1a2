"""Finds the poses that carry one surface onto another. A pose is a 4 x 4 similarity between their frames."""
