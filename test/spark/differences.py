"""The known differences from Spark, each with the inputs that can show it.  docs/spark.md lists them."""

import re
from collections.abc import Callable
from typing import Any


class Read:
    """What a recorded case asks of Spark, and how that went."""

    def __init__(self, case: dict[str, Any]) -> None:
        self.case = case
        self.text: str = case["files"]["a.csv"]
        self.options: dict[str, str] = case["options"]
        self.failure: str = case.get("note", "")

    def mark(self, option: str, default: str) -> str:
        return re.escape(self.options.get(option, default)) or "(?!)"

    def has(self, pattern: str) -> bool:
        """In the pattern, <Q>, <E> and <S> are the quote, escape and separator, and <END> a line's end."""
        marks = {"Q": self.mark("quote", '"'), "E": self.mark("escape", "\\"), "S": self.mark("sep", ",")}
        marks["END"] = rf"(?:[\r\n]|\Z|{self.mark('lineSep', '')})"
        for name, mark in marks.items():
            pattern = pattern.replace(f"<{name}>", mark)
        return re.search(pattern, self.text) is not None

    def is_on(self, option: str) -> bool:
        return self.options.get(option) == "true"


def crashes(read: Read) -> bool:
    in_trimming = "IndexOutOfBoundsException" in read.failure and read.is_on("ignoreTrailingWhiteSpace")
    return in_trimming or "NullPointerException" in read.failure


def escape_follows_quote(read: Read) -> bool:
    return read.mark("escape", "\\") != read.mark("quote", '"') and read.has("(?s)<Q>.*<Q><E>")


def quotes_without_escape(read: Read) -> bool:
    return read.options.get("escape") == "" and read.has("<Q><Q>")


def long_separator_and_quote(read: Read) -> bool:
    sep = read.options.get("sep", ",")
    after_quote = rf"<END>|<Q><S><END>|(?!<S>)(?:{re.escape(sep[0])}|[\0- ]+[^\0- ])"
    return len(sep) > 1 and read.has(f"<Q>(?:{after_quote})")


def unclosed_field_of_prefixes(read: Read) -> bool:
    return read.has(f"<Q>(?:{read.mark('charToEscapeQuoteEscaping', '')})+<END>")


def only_space_is_trimmed(read: Read) -> bool:
    return read.is_on("ignoreTrailingWhiteSpace") and read.has(r"(?:\A|<END>|<S>)[\0- ]+(?:<END>|<S>)")


def bare_lf_under_line_sep(read: Read) -> bool:
    return read.options.get("lineSep") == "\r\n" and read.has(r"(?<!\r)\n")


def backs_up_too_far(read: Read) -> bool:
    has_long_separator = len(read.options.get("sep", ",")) > 1
    backs_up = read.options.get("unescapedQuoteHandling") == "BACK_TO_DELIMITER"
    return backs_up and (has_long_separator or (read.is_on("multiLine") and read.has("(?s)<Q>.*<END>.*<Q>")))


def tiny_file(read: Read) -> bool:
    return read.is_on("multiLine") and len(read.text) <= 4


def beyond_postgres(read: Read) -> bool:
    values = [value for row in read.case["expect"].get("rows", []) for value in row if value]
    years = (re.match(r"(\d+)-\d\d-\d\d.*?( BC)?$", value) for value in values)
    return any(year and int(year[1]) > (4713 if year[2] else 294276) for year in years)


def zone_history(read: Read) -> bool:
    return read.has(r"(?m)(?:\|-\d|(?<!\d)[01]\d\d\d|BC).*(?:CET|EST|MST)")


def limit_on_unread_field(read: Read) -> bool:
    return "select" in read.case and bool({"maxColumns", "maxCharsPerColumn"} & set(read.options))


def fails_on_rejected_record(read: Read) -> bool:
    is_computed = re.search(r"\+|length", read.case.get("where", "")) is not None
    return is_computed and "MALFORMED_RECORD" in read.failure


KNOWN: dict[str, Callable[[Read], bool]] = {
    "Crashes": crashes,
    "An escape after a quote": escape_follows_quote,
    "Two quotes with escaping off": quotes_without_escape,
    "A long separator and a quote": long_separator_and_quote,
    "An unclosed field of only charToEscapeQuoteEscaping": unclosed_field_of_prefixes,
    "A trimmed field of only space": only_space_is_trimmed,
    "A bare LF where lineSep is CRLF": bare_lf_under_line_sep,
    "BACK_TO_DELIMITER over a line or a long separator": backs_up_too_far,
    "A file of four characters": tiny_file,
    "Limits on fields that are not read": limit_on_unread_field,
    "FAILFAST and computed conditions": fails_on_rejected_record,
    "Years out of range": beyond_postgres,
    "Old dates in legacy zones": zone_history,
}


def excuse(case: dict[str, Any]) -> str | None:
    """The known difference that can explain why this case has failed."""
    read = Read(case)
    return next((name for name, applies in KNOWN.items() if applies(read)), None)
