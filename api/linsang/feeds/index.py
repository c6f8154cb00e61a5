"""The index of well-known feeds, which ships beside the starter rules."""

import tomllib
from pathlib import Path

from linsang.feeds.schemas import KnownFeed
from linsang.settings import Settings, StartupError

FORMAT = 1


def read_index(starter_rules: Path) -> dict[str, KnownFeed]:
    places = [path.with_name("feeds.toml") for path in (starter_rules, Settings.starter_rules)]
    if (path := next(filter(Path.is_file, places), None)) is None:
        return {}
    try:
        index = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if index["format"] > FORMAT:
            raise StartupError(f"{path} is from a newer Linsang. Upgrade Linsang.")
        return {feed.key: feed for feed in map(KnownFeed.model_validate, index["feeds"])}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise StartupError(f"{path} is no index of feeds: {error}") from error
