from contextlib import suppress

import pytest

from linsang.accounts.throttle import Throttle
from linsang.problems import ProblemError


def allowed(throttle, address, name, right=False):
    try:
        with suppress(KeyError), throttle.guess(address, name):
            if not right:
                raise KeyError
    except ProblemError:
        return False
    return True


@pytest.mark.parametrize(
    ("address", "name", "tries"),
    [
        ("192.0.2.1", "ann", 5),
        ("2001:db8::{}", "ann", 5),
        ("192.0.2.1", "user{}", 30),
        ("192.0.2.{}", "ann", 50),
        ("::ffff:192.0.2.{}", "ann", 50),
    ],
)
def test_guessing_stops_at_its_limit_until_ten_minutes_have_passed(address, name, tries):
    clock = [0]
    throttle = Throttle(lambda: clock[0])
    assert sum(allowed(throttle, address.format(n), name.format(n)) for n in range(99)) == tries
    assert allowed(throttle, "198.51.100.1", "somebody else")
    clock[0] = 601
    assert allowed(throttle, address.format(1), name.format(1))


def test_right_passwords_do_not_count_and_forgive_slips():
    throttle = Throttle()
    assert all(allowed(throttle, "192.0.2.1", "ann", right=True) for _ in range(99))
    assert all(allowed(throttle, "192.0.2.1", "ann", right=n % 5 == 4) for n in range(20))
