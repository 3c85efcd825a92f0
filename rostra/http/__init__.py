"""What every interface needs of HTTP, in plain ASGI."""
