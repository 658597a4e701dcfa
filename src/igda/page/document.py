"""Joins the assets into one HTML document. The live page and the report are both this."""

import base64
import gzip
import hashlib
import html
import json
import re
from graphlib import TopologicalSorter
from importlib.resources import files
from string import Template
from typing import Any

_ASSETS = files("igda.page") / "assets"
_IMPORT = re.compile(r'^import [^;]+ from "\./([\w-]+\.js)";\n', re.MULTILINE)


def live_page(title: str) -> str:
    return _document(title, connect="'self'", data="")


def report_page(title: str, data: Any) -> str:
    # Base64 has no character that HTML gives a meaning to, so no text can end the element.
    return _document(title, connect="'none'", data=base64.b64encode(packed(data)).decode())


def packed(data: Any) -> bytes:
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return gzip.compress(text.encode(), compresslevel=6, mtime=0)


def _document(title: str, connect: str, data: str) -> str:
    script, style = _script(), "".join(_texts(".css").values())
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        f"img-src data:; connect-src {connect}; base-uri 'none'; form-action 'none'; "
        "require-trusted-types-for 'script'"
    )
    return Template(_texts(".html")["index.html"]).substitute(
        title=html.escape(title), policy=policy, style=style, script=script, data=data
    )


def _script() -> str:
    """The modules as one, each after those that it imports. Their top-level names must differ."""
    modules = _texts(".js")
    imports = {name: _IMPORT.findall(text) for name, text in modules.items()}
    order = TopologicalSorter(imports).static_order()
    return "\n".join(_IMPORT.sub("", modules[name]) for name in order)


def _texts(ending: str) -> dict[str, str]:
    names = sorted(file.name for file in _ASSETS.iterdir() if file.name.endswith(ending))
    return {name: (_ASSETS / name).read_text(encoding="utf-8") for name in names}


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
