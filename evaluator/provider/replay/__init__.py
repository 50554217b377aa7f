"""A real model's answers, kept in a file and served again."""
