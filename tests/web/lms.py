"""A stand-in LMS on loopback, as strict as Moodle 4.5 was seen to be."""

import json
import secrets
import threading
import time
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from html import escape
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
import urllib3
from cryptography.hazmat.primitives.asymmetric.rsa import generate_private_key
from flask import Flask, abort, jsonify, request
from werkzeug.serving import WSGIRequestHandler, make_server

from tests.web.sites import Visitor

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"


@cache
def rsa_key(name):
    return generate_private_key(65537, 2048)


def learner(number, **changes):
    """The account of student 001, 002… as Names and Roles lists it."""
    return {
        "user_id": f"u{number}",
        "roles": ["Learner"],
        "name": f"Student {number:03}",
        "email": f"s{number:03}@example.edu",
        "lis_person_sourcedid": f"{number:03}",
    } | changes


def teacher(number=1, roles=("Instructor",)):
    details = {"name": f"Teacher {number}", "email": f"t{number}@example.edu"}
    return {"user_id": f"t{number}", "roles": list(roles), **details}


def _form(action, fields):
    inputs = "".join(f'<input type=hidden name="{k}" value="{escape(v)}">' for k, v in fields)
    return f'<form method=post action="{action}">{inputs}</form><script>document.forms[0].submit()</script>'  # noqa: E501


class Lms:
    """`address` is on localhost, which a browser takes for another site than 127.0.0.1."""

    def __init__(self):
        self.address = self.tool = ""
        self.client_id, self.key_name = secrets.token_hex(6), "first"
        self.members, self.columns, self.gradebook = [], {"1": "hw1"}, {}
        self.scores, self.chosen, self.registrations = [], [], []
        self.troubles, self.configuration, self.next_page = [], {}, None
        """`troubles` are the statuses and headers with which to answer the next scores."""
        self.tokens, self._stamps, self._pending = {}, {}, {}
        self.app = Flask(__name__)
        for name in "keys", "auth", "token", "settings", "register", "frame", "start", "chose":
            self.app.add_url_rule(f"/{name}", name, getattr(self, f"_{name}"), methods=BOTH)
        self.app.add_url_rule("/members", view_func=self._members)
        self.app.add_url_rule("/items", view_func=self._items, methods=BOTH)
        self.app.add_url_rule("/items/<item>/scores", view_func=self._score, methods=["POST"])

    def add_to(self, site, *options):
        self.tool = site.address
        site.course.run(
            *("lti", "add", "--issuer", self.address, "--client-id", self.client_id),
            *("--deployment", "1", "--auth-url", f"{self.address}/auth"),
            *("--token-url", f"{self.address}/token", "--keys-url", f"{self.address}/keys"),
            *options,
        )

    def claims(self, who, context="7", custom=None, choosing=False):
        roles = [role if "/" in role else f"{ROLE}#{role}" for role in who["roles"]]
        common = {
            "iss": self.address,
            "aud": self.client_id,
            "sub": who["user_id"],
            "name": who.get("name"),
            "email": who.get("email"),
            "iat": int(time.time()),
            "exp": int(time.time()) + 600,
            f"{CLAIM}version": "1.3.0",
            f"{CLAIM}deployment_id": "1",
            f"{CLAIM}roles": roles,
            f"{CLAIM}lis": {"person_sourcedid": who.get("lis_person_sourcedid", "")},
            f"{CLAIM}context": {"id": context, "title": f"Course {context}"},
            f"{CLAIM}launch_presentation": {"locale": who.get("locale", "en")},
            GRADES: {"lineitems": f"{self.address}/items?type_id=1"},
        }
        if choosing:
            settings = {"deep_link_return_url": f"{self.address}/chose", "data": "opaque"}
            return common | {
                f"{CLAIM}message_type": "LtiDeepLinkingRequest",
                f"{LINKING}deep_linking_settings": settings,
            }
        return common | {
            f"{CLAIM}message_type": "LtiResourceLinkRequest",
            f"{CLAIM}resource_link": {"id": "1"},
            f"{CLAIM}custom": {"set": "hw1", "sections": "$com.instructure.x"} | (custom or {}),
            GRADES: common[GRADES] | {"lineitem": self._item("1")["id"]},
            MEMBERS: {"context_memberships_url": f"{self.address}/members"},
        }

    def sign(self, claims, key=None):
        return jwt.encode(claims, rsa_key(key or self.key_name), "RS256", {"kid": self.key_name})

    def begin(self):
        """A new visitor, and the state and nonce with which the tool sent them here."""
        visitor = Visitor(self.tool)
        reply = visitor.post("/lti/login", self._hints("none"))
        asked = dict(parse_qsl(urlsplit(reply.url).query))
        return visitor, asked["state"], asked["nonce"]

    def launch(self, who, changes=None, sign=None, **options):
        """The page on which a launch ends, and the visitor who sees it."""
        visitor, state, nonce = self.begin()
        token = (sign or self.sign)(
            self.claims(who, **options) | {"nonce": nonce} | (changes or {})
        )
        reply = visitor.post("/lti/launch", {"state": state, "id_token": token})
        if field := reply.html.find("input", {"name": "csrf_token"}):
            visitor.csrf = field["value"]
        return reply, visitor

    def page(self, who, **options):
        """The address of a page that launches the tool in a frame, once."""
        self._pending[hint := secrets.token_hex(4)] = self.claims(who, **options)
        return self.framing(f"/start?hint={hint}")

    def framing(self, address):
        return f"{self.address}/frame?{urlencode({'src': address})}"

    def _hints(self, hint):
        own = {"iss": self.address, "client_id": self.client_id}
        return own | {"login_hint": "1", "lti_message_hint": hint}

    def _frame(self):
        listener = "addEventListener('message', (e) => { document.title = e.data.subject })"
        frame = f'<iframe src="{escape(request.args["src"])}" width=340 height=700></iframe>'
        return f"{frame}<script>{listener}</script>"

    def _start(self):
        return _form(f"{self.tool}/lti/login", self._hints(request.args["hint"]).items())

    def _auth(self):
        asked = request.args
        fixed = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post"}
        fixed |= {"client_id": self.client_id, "redirect_uri": f"{self.tool}/lti/launch"}
        assert fixed.items() <= asked.to_dict().items()
        claims = self._pending.pop(asked["lti_message_hint"], None) or abort(404)
        token = self.sign(claims | {"nonce": asked["nonce"]})
        return _form(asked["redirect_uri"], [("id_token", token), ("state", asked["state"])])

    def _keys(self):
        key = jwt.algorithms.RSAAlgorithm.to_jwk(rsa_key(self.key_name).public_key(), as_dict=True)
        return {"keys": [key | {"kid": self.key_name, "alg": "RS256"}]}

    def _from_tool(self, token, audience):
        keys = jwt.PyJWKSet.from_dict(urllib3.request("GET", f"{self.tool}/lti/keys").json())
        key = keys[jwt.get_unverified_header(token)["kid"]].key
        return jwt.decode(token, key, ["RS256"], audience=audience, issuer=self.client_id)

    def _chose(self):
        self.chosen.append(self._from_tool(request.form["JWT"], self.address))
        return "<h1>Saved</h1>"

    def _token(self):
        claims = self._from_tool(request.form["client_assertion"], f"{self.address}/token")
        assert claims["sub"] == self.client_id
        self.tokens[token := secrets.token_hex(8)] = request.form["scope"]
        return json.dumps({"access_token": token, "expires_in": 3600})  # as text/html

    def _require(self, scope):
        if not self.tokens.get(request.authorization.token, "").endswith(scope):
            abort(401)

    def _paged(self, entries, wrap=list):
        start = request.args.get("from", 0, int)
        response = jsonify(wrap(entries[start : start + 2]))
        if entries[start + 2 :]:
            following = f"{request.base_url}?{urlencode({**request.args, 'from': start + 2})}"
            links = (
                f'<{request.base_url}>; rel="first", <{self.next_page or following}>; rel="next"'
            )
            response.headers["Link"] = links
        return response

    def _members(self):
        self._require("contextmembership.readonly")
        hidden = () if "rlid" in request.args else ("message",)
        members = [{k: v for k, v in each.items() if k not in hidden} for each in self.members]
        return self._paged(members, lambda page: {"members": page})

    def _item(self, item):
        url = f"{self.address}/items/{item}?type_id=1"
        return {"id": url, "resourceId": self.columns.get(item)}

    def _items(self):
        self._require("lineitem")
        if request.method == "GET":
            return self._paged([self._item(item) for item in self.columns])
        self.columns[item := secrets.token_hex(2)] = request.json["resourceId"]
        return self._item(item), 201

    def _score(self, item):
        self._require("score")
        if self.troubles:
            return "", *self.troubles.pop(0)
        assert request.args["type_id"] == "1"
        assert request.mimetype == "application/vnd.ims.lis.v1.score+json"
        score = request.json
        cell = self.columns.get(item) or abort(404), score["userId"]
        second = int(datetime.fromisoformat(score["timestamp"]).timestamp())
        if second <= self._stamps.get((item, cell), 0):
            abort(409)
        self._stamps[item, cell] = second
        is_final = score["gradingProgress"] == "FullyGraded"
        self.gradebook[cell] = (score["scoreGiven"], score["scoreMaximum"]) if is_final else None
        self.scores.append(score)
        return ""

    def _settings(self):
        names = {"authorization_endpoint": "auth", "token_endpoint": "token", "jwks_uri": "keys"}
        names["registration_endpoint"] = "register"
        own = {key: f"{self.address}/{name}" for key, name in names.items()}
        return {"issuer": self.address, **own, **self.configuration}

    def _register(self):
        if request.authorization.token != "granted":
            abort(401)
        self.registrations.append(request.json)
        return {"client_id": self.client_id, TOOL: {"deployment_id": "1"}}


BOTH = ["GET", "POST"]


class _Quiet(WSGIRequestHandler):
    def log(self, *args):
        pass


@contextmanager
def running_lms():
    lms = Lms()
    server = make_server("127.0.0.1", 0, lms.app, threaded=True, request_handler=_Quiet)
    lms.address = f"http://localhost:{server.port}"
    thread = threading.Thread(target=server.serve_forever, args=[0.05])
    thread.start()
    try:
        yield lms
    finally:
        server.shutdown()
        thread.join()
