"""What a reply must not reveal, and how it is recognised in any spelling."""
