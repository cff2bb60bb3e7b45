"""Dynamic registration, by which a platform and a tool exchange their settings."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from pydantic import AliasPath, BaseModel, ConfigDict, Field

from exercises.refusal import Refusal
from grader.lti.people import SECTION_PARAMETERS
from grader.lti.platform import Platform, check_address, origin
from grader.lti.services import COLUMNS, MEMBERS, SCORES
from grader.lti.transport import call
from grader.translation import translator

_ = translator("lti")

_TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"


@dataclass(frozen=True)
class Tool:
    """Our name and addresses, as a platform needs them."""

    name: str
    login_url: str
    launch_url: str
    keys_url: str


class _Configuration(BaseModel):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    registration_endpoint: str


class _Registered(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    client_id: str
    deployment: str = Field(validation_alias=AliasPath(_TOOL, "deployment_id"))


def register(configuration_url: str, token: str, tool: Tool) -> Platform:
    """Register with the platform whose settings are at this address."""
    check_address(configuration_url, configuration_url)
    if not re.fullmatch(r"[!-~]*", token):
        raise Refusal(_("The LMS's message is incomplete, or cannot be read."))
    own = call("GET", configuration_url).read(_Configuration)
    if not (
        _is_under(configuration_url, own.issuer)
        and origin(own.registration_endpoint) == origin(own.issuer)
    ):
        raise Refusal(
            _(
                "The settings at {address} speak for another site, so nothing was registered.",
                address=origin(configuration_url),
            )
        )
    addresses = own.authorization_endpoint, own.token_endpoint, own.jwks_uri
    for address in addresses:
        check_address(address, own.issuer)
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    reply = call("POST", own.registration_endpoint, headers, json=_request(tool)).read(_Registered)
    return Platform(own.issuer, reply.client_id, reply.deployment, *addresses)


def _is_under(address: str, issuer: str) -> bool:
    if origin(address) != origin(issuer):
        return False
    return urlsplit(address).path.startswith(f"{urlsplit(issuer).path.rstrip('/')}/")


def _request(tool: Tool) -> dict[str, object]:
    return {
        "application_type": "web",
        "response_types": ["id_token"],
        "grant_types": ["implicit", "client_credentials"],
        "token_endpoint_auth_method": "private_key_jwt",
        "client_name": tool.name,
        "initiate_login_uri": tool.login_url,
        "redirect_uris": [tool.launch_url],
        "jwks_uri": tool.keys_url,
        "scope": " ".join((COLUMNS, SCORES, MEMBERS)),
        _TOOL: {
            "domain": urlsplit(tool.launch_url).netloc,
            "target_link_uri": tool.launch_url,
            "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
            "custom_parameters": SECTION_PARAMETERS,
            "messages": [{"type": "LtiDeepLinkingRequest", "target_link_uri": tool.launch_url}],
        },
    }
