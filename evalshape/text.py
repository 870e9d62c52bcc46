"""Text that came from outside."""


def storable(text: str) -> str:
    """With escapes for what UTF-8 cannot hold, such as the stray bytes of a file's name."""
    return text.encode(errors="backslashreplace").decode()
