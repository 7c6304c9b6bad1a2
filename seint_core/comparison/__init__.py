"""What a distance means for one pair of shapes."""
