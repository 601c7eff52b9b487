"""Bearer tokens, as the server and its clients both take them."""

import re

from trodden.errors import InvalidInput


def checked_token(text: str) -> str:
    """Drop the newline that a file of secrets ends with, and refuse what a header cannot carry.

    Left to the HTTP libraries, the error would quote the token.
    """
    if not re.fullmatch(r"[!-~]+", token := text.strip()):
        raise InvalidInput("a token must be printable ASCII, with no spaces")
    return token
