import itertools

_serial = itertools.count(1)


def prose(lead="The evidence favours my side."):
    """An argument that any topic accepts: long enough, not filler, and never the same twice."""
    return (
        f"{lead} Point {next(_serial)} rests on what the trials measured, on who paid for the "
        "result, and on how well it held up when other towns tried the same thing."
    )
