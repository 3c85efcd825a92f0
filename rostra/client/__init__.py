"""What the API's own clients share: calling a gateway, reading users' files, and printing."""
