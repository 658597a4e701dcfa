"""Puts the assets into one HTML document. The live page and the report are both this."""

import base64
import gzip
import hashlib
import html
import json
from importlib.resources import files
from string import Template
from typing import Any

_ASSETS = files("igda.page") / "assets"
_START = 'import "main.js";'


def live_page(title: str) -> str:
    return _document(title, connect="'self'", data="")


def report_page(title: str, data: Any) -> str:
    # Base64 has no character that HTML gives a meaning to, so no text can end the element.
    return _document(title, connect="'none'", data=base64.b64encode(packed(data)).decode())


def packed(data: Any) -> bytes:
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return gzip.compress(text.encode(), compresslevel=6, mtime=0)


def _document(title: str, connect: str, data: str) -> str:
    # Without its name, a module would be a data: URL in a stack trace and in the debugger.
    modules = {name: f"{text}//# sourceURL={name}" for name, text in _texts(".js").items()}
    import_map, style = _import_map(modules), "".join(_texts(".css").values())
    scripts = " ".join(f"'{_digest(text)}'" for text in (import_map, _START, *modules.values()))
    policy = (
        f"default-src 'none'; script-src {scripts}; style-src '{_digest(style)}'; "
        f"img-src data:; connect-src {connect}; base-uri 'none'; form-action 'none'; "
        "require-trusted-types-for 'script'"
    )
    return Template(_texts(".html")["index.html"]).substitute(
        title=html.escape(title), policy=policy, style=style, data=data, map=import_map, run=_START
    )


def _import_map(modules: dict[str, str]) -> str:
    """With each module's hash as its integrity, the policy need not allow every data: URL."""
    urls = {
        name: f"data:text/javascript;base64,{base64.b64encode(text.encode()).decode()}"
        for name, text in modules.items()
    }
    integrity = {urls[name]: _digest(text) for name, text in modules.items()}
    return json.dumps({"imports": urls, "integrity": integrity})


def _texts(ending: str) -> dict[str, str]:
    names = sorted(file.name for file in _ASSETS.iterdir() if file.name.endswith(ending))
    return {name: (_ASSETS / name).read_text(encoding="utf-8") for name in names}


def _digest(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
