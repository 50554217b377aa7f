"""Publishing a report on GitHub: outputs, annotations, the job summary and the comment."""
