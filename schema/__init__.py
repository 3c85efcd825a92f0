"""The GraphQL door: Strawberry types, their execution, and the transports."""
