"""The chat models that this process may use, and the addresses that its user has vouched for."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from igda.agents.settings import Settings, usual_address
from igda.graphs.errors import IgdaError

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from igda.agents.calls.endpoint import Endpoint

_OBJECT = "langchain:"
OWN_JUDGE = "python:"


class Models:
    def __init__(self) -> None:
        self._objects: dict[str, BaseChatModel] = {}
        self._trusted: set[str] = set()
        self._endpoints: dict[tuple[str, str | None], Endpoint] = {}

    def admit(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Settings straight from the user, with each LangChain model replaced by its label."""
        settings = dict(given)
        for name in ("model", "update_model"):
            if not isinstance(settings.get(name), str | None):
                settings[name] = self._label(settings[name])
        checked = Settings().changed(settings)
        self._trusted |= {url for url in (checked.base_url, checked.update_base_url) if url}
        self._endpoints.clear()
        return settings

    def endpoint(self, name: str, base_url: str | None) -> "Endpoint":
        if (name, base_url) not in self._endpoints:
            self._endpoints[name, base_url] = self._connect(name, base_url)
        return self._endpoints[name, base_url]

    def _connect(self, name: str, base_url: str | None) -> "Endpoint":
        from igda.agents.calls.endpoint import OPENAI, Endpoint

        if name in self._objects:
            return Endpoint(self._objects[name], "The provider")
        for prefix, kind in {_OBJECT: "LangChain model", OWN_JUDGE: "judge"}.items():
            if name.startswith(prefix):
                raise IgdaError(
                    f"This study uses the {kind} {name.removeprefix(prefix)}, which a file "
                    "cannot hold. Pass it again as model=, or name another with --model."
                )
        usual = usual_address() or OPENAI
        address = base_url or usual
        return Endpoint.at(name, address, trusted=address in {usual, *self._trusted})

    def _label(self, model: object) -> str:
        from langchain_core.language_models import BaseChatModel

        if not isinstance(model, BaseChatModel):
            kind = type(model).__name__
            raise IgdaError(f"A model is a name or a LangChain chat model, not a {kind}.")
        name = getattr(model, "model_name", None) or getattr(model, "model", None)
        label = _OBJECT + (name if isinstance(name, str) else type(model).__name__)
        while self._objects.setdefault(label, model) is not model:
            label += "'"
        return label


def is_local(base_url: str | None) -> bool:
    return urlsplit(base_url or usual_address() or "").hostname in (
        "localhost",
        "127.0.0.1",
        "::1",
    )
