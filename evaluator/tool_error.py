"""The one exception that users' tool handlers raise."""


class ToolError(Exception):
    """Makes a mock tool answer with a business error, such as `ORDER_NOT_FOUND`."""

    def __init__(self, code: str, message: str = "") -> None:
        super().__init__(code, message)
        self.code = str(code)
        self.message = str(message)
