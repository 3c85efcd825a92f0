"""The gateway's limits, which a client checks or fits its text to before it sends anything.

They are repeated here because importing the resolvers would slow every client's start.
"""

# In characters
NAME = 64
LINE = 255
PROSE = 16_000
CONTEXT = 200_000

JUDGES = 25
ROUNDS = 20
