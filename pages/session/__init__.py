"""What a tab keeps: its typed state, the address derived from it, its own files, and the one cache."""
