"""Passwords, hashed with Argon2id."""

import threading
import unicodedata

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

_hasher = PasswordHasher()
# Each hash takes 64 MiB, and anyone can ask for one.
_hashing = threading.Semaphore(2)


def hash_password(password: str) -> str:
    with _hashing:
        return _hasher.hash(_normalise(password))


def is_password(password_hash: str | None, password: str) -> bool:
    """Takes as long without a hash, so that timing does not tell which users exist."""
    if password_hash is None:
        hash_password(password)
        return False
    with _hashing:
        try:
            return _hasher.verify(password_hash, _normalise(password))
        except VerifyMismatchError:
            return False


def _normalise(password: str) -> str:
    """Keyboards differ in how they compose an accent (NIST SP 800-63B, section 5.1.1.2)."""
    return unicodedata.normalize("NFKC", password)
