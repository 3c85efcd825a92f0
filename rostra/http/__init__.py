"""What every door needs of HTTP, in plain ASGI."""
