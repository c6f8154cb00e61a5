"""A POST that Slack's incoming webhooks take, signed in the manner of Standard Webhooks."""

import hmac
import html
import json
import secrets
import ssl
import time
from base64 import b64decode, b64encode
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPSConnection
from typing import Any
from urllib.parse import SplitResult, unquote_to_bytes, urlsplit

from linsang import __version__
from linsang.notifications.messages import Message
from linsang.notifications.schemas import Webhook
from linsang.notifications.transports.errors import TIMEOUT_SECONDS, DeliveryError

_PREFIX = "whsec_"
_PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


def new_secret() -> str:
    return _PREFIX + b64encode(secrets.token_bytes(32)).decode()


def send(webhook: Webhook, secret: str, message: Message) -> None:
    url, body, moment = urlsplit(webhook.url), json.dumps(payload(message)), int(time.time())
    key, signed = b64decode(secret.removeprefix(_PREFIX)), f"{message.id}.{moment}.{body}"
    signature = b64encode(hmac.digest(key, signed.encode(), "sha256")).decode()
    headers = {
        "Content-Type": "application/json",
        "User-Agent": f"linsang/{__version__}",
        "Webhook-Id": message.id,
        "Webhook-Timestamp": str(moment),
        "Webhook-Signature": f"v1,{signature}",
    }
    if url.username:
        pair = unquote_to_bytes(f"{url.username}:{url.password or ''}")
        headers["Authorization"] = f"Basic {b64encode(pair).decode()}"
    # Not httpx, which logs each request's address.
    with closing(_connection(url)) as connection:
        target = (url.path or "/") + (f"?{url.query}" if url.query else "")
        connection.request("POST", target, body.encode(), headers)
        with connection.getresponse() as response:
            status = response.status
    if HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.BAD_REQUEST:
        raise DeliveryError(
            f"It answered with a redirect (HTTP {status}), which is never followed. "
            "Give the final address.",
            lasting=True,
        )
    if not HTTPStatus.OK <= status < HTTPStatus.MULTIPLE_CHOICES:
        lasting = status < HTTPStatus.INTERNAL_SERVER_ERROR and status not in _PASSING
        raise DeliveryError(f"It answered with HTTP {status}.", lasting=lasting)


def payload(message: Message) -> dict[str, Any]:
    """Slack draws `blocks`, of plain text. Its imitators draw `text`, which is a code block."""
    said = "\n".join([message.title, *message.lines]).replace("`", "\\u{60}")
    text = f"```\n{html.escape(said, quote=False)}\n```"
    blocks = [_block("header", message.title), *(_block("section", n) for n in message.lines)]
    if message.link:
        link = f"<{html.escape(message.link, quote=False)}|Open in Linsang>"
        text += f"\n{link}"
        blocks.append({"type": "section", "text": {"type": "mrkdwn", "text": link}})
    return {
        "text": text,
        "blocks": blocks,
        "unfurl_links": False,
        "unfurl_media": False,
        "linsang": message.model_dump(mode="json"),
    }


def _block(kind: str, text: str) -> dict[str, Any]:
    return {"type": kind, "text": {"type": "plain_text", "text": text, "emoji": False}}


def _connection(url: SplitResult) -> HTTPConnection:
    host = url.hostname or ""
    if url.scheme == "http":
        return HTTPConnection(host, url.port or 80, timeout=TIMEOUT_SECONDS)
    context = ssl.create_default_context()
    return HTTPSConnection(host, url.port or 443, timeout=TIMEOUT_SECONDS, context=context)
