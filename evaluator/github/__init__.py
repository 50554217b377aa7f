"""Publishes a report on GitHub: step outputs, annotations, the job summary and the pull request's comment."""
