"""Messages name the command line's flags. The page has controls for some, and names those."""

_ON_THE_PAGE = {
    "withdraw it, and tell it with --replace.": (
        "withdraw it, and use “Change” beside the earlier result."
    ),
    "use --replace (replace=True)": "upload the sheet with “as corrections” chosen",
    "tell it alone, with --repeat (repeat=True)": "upload it alone, with “as repeats” chosen",
    "--replace counts it": "Upload the sheet with “as corrections” chosen to count it",
    "with --repeat": "with “as repeats” chosen",
    ": `igda tell STUDY --lower A B=down others=unchanged`.": (
        ": click the variable, then “Record a perturbation of it”. In a terminal,"
    ),
    "with --error-rate": "under “Error rate”",
}


def for_the_page(message: str) -> str:
    for of_commands, of_the_page in _ON_THE_PAGE.items():
        message = message.replace(of_commands, of_the_page)
    return message
