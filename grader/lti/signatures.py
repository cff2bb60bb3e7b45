"""Our signing key, and the check of a platform's signature.

Only this module uses the `lti` extra, and it imports it late so that a site runs without it.
"""

import secrets
import threading
import time
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any, Self

from exercises.refusal import Refusal
from exercises.text import Text
from grader.extras import install_command
from grader.lti.platform import Platform
from grader.lti.transport import call
from grader.translation import translator

_ = translator("lti")

ALGORITHM = "RS256"
CLOCK_SKEW_SECONDS = 30
KEYS_SECONDS = 600
"""How long a key that a platform has withdrawn may still be trusted."""


def require_libraries() -> None:
    if not (find_spec("jwt") and find_spec("cryptography")):
        raise Refusal(f"LTI needs the `lti` extra. Install it with: {install_command('lti')}")


class ToolKey:
    """An RSA key, which is stored only in its encrypted form, `sealed`."""

    def __init__(self, sealed: bytes, password: bytes) -> None:
        require_libraries()
        from cryptography.hazmat.primitives.serialization import load_der_private_key

        self.sealed = sealed
        self._key: Any = load_der_private_key(sealed, password)

    @classmethod
    def generate(cls, password: bytes) -> Self:
        require_libraries()
        from cryptography.hazmat.primitives import serialization as formats
        from cryptography.hazmat.primitives.asymmetric.rsa import generate_private_key

        sealed = generate_private_key(65537, 2048).private_bytes(
            formats.Encoding.DER,
            formats.PrivateFormat.PKCS8,
            formats.BestAvailableEncryption(password),
        )
        return cls(sealed, password)

    def public(self) -> dict[str, str]:
        """The public half, as a JSON Web Key."""
        from jwt.algorithms import RSAAlgorithm

        key = RSAAlgorithm.to_jwk(self._key.public_key(), as_dict=True)
        numbers = {name: key[name] for name in ("kty", "n", "e")}
        return {**numbers, "kid": self._id(), "alg": ALGORITHM, "use": "sig"}

    def sign(self, claims: Mapping[str, object], seconds: int) -> str:
        import jwt

        moment = int(time.time())
        # Backdated a little, since a platform whose clock is behind would refuse it.
        stamps = {"iat": moment - 5, "exp": moment + seconds, "jti": secrets.token_hex(16)}
        return jwt.encode({**claims, **stamps}, self._key, ALGORITHM, {"kid": self._id()})

    def _id(self) -> str:
        """Differs for each key, so that a platform which has cached another asks again."""
        return f"{self._key.public_key().public_numbers().n % 16**16:016x}"


class PlatformKeys:
    """Checks launches against the keys that their platforms publish. Threads may share one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._cached: dict[str, tuple[float, list[dict[str, Any]]]] = {}

    def verify(self, token: str, platform: Platform) -> dict[str, Any]:
        """The claims of a token that is signed, current and meant for us, or a refusal."""
        require_libraries()
        import jwt

        try:
            if jwt.get_unverified_header(token).get("alg") != ALGORITHM:
                raise jwt.InvalidAlgorithmError
            try:
                return _decode(token, platform, self._keys(platform.keys_url, KEYS_SECONDS))
            except jwt.InvalidSignatureError:  # the platform may have changed its key
                return _decode(token, platform, self._keys(platform.keys_url, 0))
        except (jwt.PyJWTError, ValueError, TypeError, OverflowError) as error:
            raise Refusal(_reason(error)) from error

    def _keys(self, url: str, max_age: float) -> list[dict[str, Any]]:
        oldest = time.monotonic() - max_age
        if url not in self._cached or self._cached[url][0] < oldest:
            with self._lock:  # so that a class which launches at once asks once
                if url not in self._cached or self._cached[url][0] < oldest:
                    keys = call("GET", url).read(dict[str, Any]).get("keys") or []
                    self._cached[url] = time.monotonic(), [k for k in keys if isinstance(k, dict)]
        return self._cached[url][1]


def _decode(token: str, platform: Platform, keys: list[dict[str, Any]]) -> dict[str, Any]:
    import jwt

    name = jwt.get_unverified_header(token).get("kid")
    found = [key for key in keys if key.get("kty") == "RSA" and name in (key.get("kid"), None)]
    if not found:
        raise jwt.InvalidSignatureError
    claims: dict[str, Any] = jwt.decode(
        token,
        jwt.PyJWK(found[0], ALGORITHM).key,
        [ALGORITHM],
        audience=platform.client_id,
        leeway=CLOCK_SKEW_SECONDS,
        options={"require": ["exp", "iat", "iss", "aud", "nonce"]},
    )
    is_shared = isinstance(claims["aud"], list) and len(claims["aud"]) > 1
    party = claims.get("azp", None if is_shared else platform.client_id)
    if party != platform.client_id or claims["iss"] != platform.issuer:
        raise jwt.InvalidAudienceError
    return claims


def _reason(error: Exception) -> Text:
    import jwt

    if isinstance(error, jwt.ExpiredSignatureError | jwt.ImmatureSignatureError):
        return _("The LMS's message has expired, or its clock and ours disagree.")
    if isinstance(error, jwt.InvalidAudienceError):
        return _("The message comes from another LMS, or is meant for another tool.")
    if isinstance(error, jwt.InvalidSignatureError | jwt.InvalidAlgorithmError):
        return _("The message does not carry the LMS's signature.")
    return _("The LMS's message is incomplete, or cannot be read.")
