"""IP addresses as 128-bit numbers, with IPv4 at `::ffff:a.b.c.d`, so that a network is a range."""

from ipaddress import IPv6Address, ip_network

_IPV4_MAPPED = 0xFFFF << 32


def bounds(text: str) -> tuple[int, int]:
    """The first and last address of an address or CIDR network. Raises `ValueError`."""
    network = ip_network(text, strict=False)
    base = _IPV4_MAPPED if network.version == 4 else 0
    return base | int(network.network_address), base | int(network.broadcast_address)


def to_text(number: int) -> str:
    """The address as EVE spells it, which for IPv6 is in full."""
    address = IPv6Address(number)
    return str(address.ipv4_mapped) if address.ipv4_mapped else address.exploded
