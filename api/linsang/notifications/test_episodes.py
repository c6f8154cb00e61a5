import pytest

from linsang.notifications.episodes import WELL, is_news


def told(*stretches):
    """What a channel hears, of faults that each last so many seconds."""
    heard = [WELL]
    for fault, seconds in stretches:
        heard += [fault] if is_news(heard[-1], fault, seconds) else []
    return heard[1:]


@pytest.mark.parametrize(
    ("stretches", "heard"),
    [
        pytest.param([("sensor a", 2), (WELL, 60)], [], id="a blip"),
        pytest.param(
            [("store", 60), ("indexer", 60), (WELL, 9)], ["store", WELL], id="catching up"
        ),
        pytest.param([("store", 60), (WELL, 2), ("store", 60)], ["store"], id="a false dawn"),
        pytest.param(
            [("sensor a", 9), ("sensor a b", 9)], ["sensor a", "sensor a b"], id="spreading"
        ),
        pytest.param([("sensor a b", 9), ("sensor b", 9)], ["sensor a b"], id="easing"),
        pytest.param(
            [("sensor a", 9), ("kafka", 9), ("sensor a", 900)],
            ["sensor a", "kafka", "sensor a"],
            id="an outage during an old fault",
        ),
    ],
)
def test_a_channel_hears_of_what_lasts_and_once(stretches, heard):
    assert told(*stretches) == heard
