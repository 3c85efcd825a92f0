"""The ways a GraphQL request reaches `/graphql`."""
