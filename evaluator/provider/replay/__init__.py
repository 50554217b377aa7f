"""Records a real model's responses in a file, and serves them again."""
