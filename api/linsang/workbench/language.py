"""The words that a rule may use: the engine's keywords, and the ruleset's variables."""

from functools import cached_property

from linsang_ingest.engine import Engine
from linsang_ingest.engine.keywords import Keyword, keywords, stock_variables
from linsang_ingest.engine.ruleset import Ruleset


class Language:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    @cached_property
    def keywords(self) -> list[Keyword]:
        return keywords(self._engine)

    @cached_property
    def by_name(self) -> dict[str, Keyword]:
        options = (keyword for keyword in self.keywords if keyword.kind != "protocol")
        return {name: each for each in options for name in (*each.other_names, each.name)}

    def variables(self, ruleset: Ruleset) -> dict[str, str]:
        return self._stock_variables | ruleset.address_groups | ruleset.port_groups

    @cached_property
    def _stock_variables(self) -> dict[str, str]:
        return stock_variables(self._engine)
