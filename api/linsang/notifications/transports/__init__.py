"""The ways out. None logs, and no error of theirs holds a secret or what the far side said."""

import ssl
from http.client import HTTPException
from typing import Any

from pydantic import TypeAdapter

from linsang.notifications.messages import Message
from linsang.notifications.schemas import Destination, Mail, Syslog, Webhook
from linsang.notifications.transports import mail, syslog, webhook
from linsang.notifications.transports.errors import TIMEOUT_SECONDS, DeliveryError

__all__ = ["DeliveryError", "read_destination", "send"]

_DESTINATION: TypeAdapter[Destination] = TypeAdapter(Destination)


def read_destination(stored: dict[str, Any]) -> Destination:
    return _DESTINATION.validate_python(stored)


def send(destination: Destination, signing_secret: str, message: Message) -> None:
    """One attempt. Raises `DeliveryError`."""
    try:
        match destination:
            case Webhook():
                webhook.send(destination, signing_secret, message)
            case Mail():
                mail.send(destination, message)
            case Syslog():
                syslog.send(destination, message)
    except TimeoutError:
        raise DeliveryError(f"It did not answer within {TIMEOUT_SECONDS} s.") from None
    except ssl.SSLCertVerificationError as error:
        reason = error.verify_message.rstrip(".")
        raise DeliveryError(f"Its certificate is not trusted: {reason}.") from None
    except ssl.SSLError:
        raise DeliveryError("TLS could not be set up. Check that the port speaks it.") from None
    except OSError as error:
        reason = error.strerror or "it closed the connection"
        raise DeliveryError(f"It cannot be reached: {reason}.") from None
    except HTTPException:
        raise DeliveryError("Its answer is not HTTP.") from None
    except ValueError:
        raise DeliveryError("Its host or an address is not valid.", lasting=True) from None
