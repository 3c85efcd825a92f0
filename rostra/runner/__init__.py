"""Has language models debate and judge, as any other client of the API would."""
