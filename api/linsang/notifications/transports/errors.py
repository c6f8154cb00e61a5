TIMEOUT_SECONDS = 10


class DeliveryError(Exception):
    """A sentence on why a message did not arrive. If it is `lasting`, trying again is no use."""

    def __init__(self, sentence: str, *, lasting: bool = False) -> None:
        super().__init__(sentence)
        self.lasting = lasting
