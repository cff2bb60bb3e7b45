"""The messages of a launch: our request, the platform's token, and our reply with a chosen set."""

import secrets
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AliasPath, BaseModel, ConfigDict, Field, ValidationError

from exercises.refusal import Refusal
from exercises.text import Language
from grader.lti.people import SECTION_PARAMETERS, Person, clean, read_person
from grader.lti.platform import Platform, check_address, with_query
from grader.lti.signatures import ToolKey
from grader.translation import translator

_ = translator("lti")

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
_GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
_MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
_SETTINGS = f"{_LINKING}deep_linking_settings"

CHOICE_SECONDS = 3600
Id = Annotated[str, Field(min_length=1, max_length=255)]


def _at(claim: str, *keys: str, default: Any = ...) -> Any:
    return Field(default, validation_alias=AliasPath(claim, *keys))


class Launch(BaseModel):
    """The claims that we use."""

    model_config = ConfigDict(frozen=True, extra="allow", coerce_numbers_to_str=True)

    sub: Id
    nonce: str
    version: Literal["1.3.0"] = _at(f"{CLAIM}version")
    kind: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = _at(f"{CLAIM}message_type")
    deployment: str = _at(f"{CLAIM}deployment_id")
    roles: list[str] = _at(f"{CLAIM}roles")
    context: Id = _at(f"{CLAIM}context", "id")
    title: str | None = _at(f"{CLAIM}context", "title", default=None)
    link_id: Id | None = _at(f"{CLAIM}resource_link", "id", default=None)
    number: str | None = _at(f"{CLAIM}lis", "person_sourcedid", default=None)
    locale: str | None = _at(f"{CLAIM}launch_presentation", "locale", default=None)
    # PHP writes an empty object as a list.
    custom: dict[str, Any] | list[Any] | None = _at(f"{CLAIM}custom", default=None)
    members_url: str | None = _at(_MEMBERS, "context_memberships_url", default=None)
    columns_url: str | None = _at(_GRADES, "lineitems", default=None)
    column_url: str | None = _at(_GRADES, "lineitem", default=None)
    return_url: str | None = _at(_SETTINGS, "deep_link_return_url", default=None)
    return_data: Any = _at(_SETTINGS, "data", default=None)

    @property
    def is_choosing(self) -> bool:
        """Whether a teacher is picking the set for an activity (deep linking)."""
        return self.kind == "LtiDeepLinkingRequest"

    @property
    def person(self) -> Person:
        details = self.model_extra or {}
        return read_person(self.sub, self.roles, details, self.number, self._parameters)

    @property
    def set_id(self) -> str:
        return clean(self._parameters.get("set"))

    @property
    def language(self) -> Language | None:
        return language_of(self.locale)

    @property
    def _parameters(self) -> Mapping[str, object]:
        return self.custom if isinstance(self.custom, dict) else {}


def language_of(locale: str | None) -> Language | None:
    """Ours for a locale such as `pt_br` or `en-GB`, if we have it."""
    languages: dict[str, Language] = {"pt": "pt-BR", "en": "en"}
    return languages.get((locale or "")[:2].lower())


def authentication_url(
    platform: Platform, hints: Mapping[str, str], launch_url: str, state: str, nonce: str
) -> str:
    """Where to send a browser, for the platform to say who is there."""
    return with_query(
        platform.auth_url,
        scope="openid",
        response_type="id_token",
        response_mode="form_post",
        prompt="none",
        client_id=platform.client_id,
        redirect_uri=launch_url,
        state=state,
        nonce=nonce,
        **{name: hints[name] for name in ("login_hint", "lti_message_hint") if name in hints},
    )


def read_launch(claims: Mapping[str, Any], platform: Platform) -> Launch:
    """The launch in a token whose signature has been checked, or a refusal."""
    incomplete = Refusal(_("The LMS's message is incomplete, or cannot be read."))
    try:
        launch = Launch.model_validate(claims)
    except ValidationError as error:
        raise incomplete from error
    if launch.deployment != platform.deployment:
        raise Refusal(_("The message comes from a deployment that is not registered here."))
    if not (launch.return_url if launch.is_choosing else launch.link_id):
        raise incomplete
    for address in launch.members_url, launch.columns_url, launch.column_url, launch.return_url:
        if address:
            check_address(address, platform.issuer)
    return launch


def column(set_id: str, title: str, max_points: float) -> dict[str, object]:
    """The gradebook column (line item) for a set."""
    return {"label": title, "scoreMaximum": max_points, "resourceId": set_id, "tag": set_id}


def activity(launch_url: str, set_id: str, title: str, max_points: float) -> dict[str, object]:
    """The link that opens a set, with its column if it has points."""
    custom = {"set": set_id, **SECTION_PARAMETERS}
    link = {"type": "ltiResourceLink", "title": title, "url": launch_url, "custom": custom}
    return {**link, **({"lineItem": column(set_id, title, max_points)} if max_points else {})}


def choice(platform: Platform, key: ToolKey, launch: Launch, chosen: Mapping[str, object]) -> str:
    """The signed reply that gives the platform an activity."""
    claims = {
        "iss": platform.client_id,
        "aud": platform.issuer,
        "nonce": secrets.token_hex(16),
        f"{CLAIM}deployment_id": platform.deployment,
        f"{CLAIM}message_type": "LtiDeepLinkingResponse",
        f"{CLAIM}version": "1.3.0",
        f"{_LINKING}content_items": [chosen],
    }
    if launch.return_data is not None:
        claims[f"{_LINKING}data"] = launch.return_data
    return key.sign(claims, CHOICE_SECONDS)
