"""Numbers as they stand in sentences."""

_UNITS = ("KiB", "MiB", "GiB", "TiB")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def sized(size: int) -> str:
    power = min((abs(size).bit_length() - 1) // 10, len(_UNITS))
    return f"{size / 1024**power:,.1f} {_UNITS[power - 1]}" if power > 0 else counted(size, "byte")
