"""`rostra schema`."""


def schema() -> None:
    """Print the GraphQL schema as SDL."""
    from rostra.schema.root import schema

    print(schema.as_str())
