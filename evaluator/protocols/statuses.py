"""What an error body says when nobody gave it a message."""

_MESSAGES = {
    400: "The request is not valid.",
    401: "The API key is not valid.",
    402: "The account has no credit left.",
    403: "The API key may not use this resource.",
    404: "The resource was not found.",
    408: "The request timed out.",
    409: "The request conflicts with another one.",
    413: "The request is too large.",
    422: "The request could not be processed.",
    429: "The rate limit was exceeded. Try again later.",
    500: "The server had an internal error.",
    502: "The gateway got a bad answer.",
    503: "The service is unavailable. Try again later.",
    504: "The gateway timed out.",
    529: "The service is overloaded. Try again later.",
}


def status_message(status: int) -> str:
    return _MESSAGES.get(status, f"The request failed with status {status}.")
