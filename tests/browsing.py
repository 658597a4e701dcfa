"""How the browser tests find things on the page."""


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def card(page, experiment, kind="experiment"):
    text = str(experiment)
    name = text if isinstance(experiment, tuple) else text[0].upper() + text[1:]
    return page.locator(f".{kind}:visible").and_(page.get_by_label(name, exact=True))


def drawn(page, kind=""):
    edges = page.locator(f".diagram .edge{kind}")
    return set(edges.evaluate_all("edges => edges.map(edge => edge.dataset.edge)"))
