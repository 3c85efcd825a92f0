"""The schema's types. They describe and translate; the rules are in `resolvers`."""
