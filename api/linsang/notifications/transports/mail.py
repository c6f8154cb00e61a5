"""Plain text over SMTP. TLS, where it is asked for, is verified and never given up."""

import smtplib
import socket
import ssl
from contextlib import closing, suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime

from linsang.notifications.messages import Message
from linsang.notifications.schemas import Mail
from linsang.notifications.transports.errors import TIMEOUT_SECONDS, DeliveryError

_PERMANENT = 500
"""From here on, a reply says not to try again (RFC 5321, 4.2.1)."""


def send(mail: Mail, message: Message) -> None:
    try:
        with closing(_connect(mail)) as server:
            if mail.security == "starttls":
                server.starttls(context=ssl.create_default_context())
            if mail.username:
                server.login(mail.username, mail.password)
            refused = server.send_message(compose(mail, message), mail.sender, mail.recipients)
            with suppress(OSError):
                server.quit()
    except smtplib.SMTPRecipientsRefused as error:
        lasting = all(code >= _PERMANENT for code, _ in error.recipients.values())
        raise DeliveryError("It refused every recipient.", lasting=lasting) from None
    except smtplib.SMTPAuthenticationError:
        raise DeliveryError("It refused the username or the password.") from None
    except smtplib.SMTPResponseException as error:
        code = error.smtp_code
        raise DeliveryError(f"It answered with SMTP {code}.", lasting=code >= _PERMANENT) from None
    except smtplib.SMTPServerDisconnected:
        raise DeliveryError("It closed the connection, or did not answer in time.") from None
    except smtplib.SMTPException:
        raise DeliveryError("It does not offer STARTTLS, or no way to sign in.") from None
    if refused:
        # Another attempt would reach the others twice.
        raise DeliveryError(f"It refused {', '.join(refused)}, and took the rest.", lasting=True)


def compose(mail: Mail, message: Message) -> EmailMessage:
    letter = EmailMessage(SMTP)
    letter["From"] = f"Linsang <{mail.sender}>"
    letter["To"] = ", ".join(mail.recipients)
    # "=?" would open an encoded word (RFC 2047), which can spell a line break.
    letter["Subject"] = f"[Linsang] {message.title.replace('=?', '= ?')}"
    letter["Date"] = format_datetime(message.time)
    letter["Message-ID"] = f"<{message.id}@{mail.sender.partition('@')[2]}>"
    letter["Auto-Submitted"] = "auto-generated"
    paragraphs = [message.title, "\n".join(message.lines), message.link]
    letter.set_content("\n\n".join(filter(None, paragraphs)), cte="quoted-printable")
    return letter


def _connect(mail: Mail) -> smtplib.SMTP:
    # Without a name of its own, smtplib would ask DNS for one.
    name = socket.gethostname()
    if mail.security == "tls":
        context = ssl.create_default_context()
        return smtplib.SMTP_SSL(
            mail.host, mail.port, name, timeout=TIMEOUT_SECONDS, context=context
        )
    return smtplib.SMTP(mail.host, mail.port, name, timeout=TIMEOUT_SECONDS)
