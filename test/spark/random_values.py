"""Random fields for each type: mostly well formed, often just beside it."""

import datetime
from random import Random

ZONES = ["UTC", "America/New_York", "Europe/London", "Asia/Kolkata", "Australia/Lord_Howe", "+05:30", "PST"]
ZONE_SPELLINGS = [
    *ZONES,
    *"Z z +2 -03 +0230 -02:30 +2:3 +01:02:03 -010203 +18:00 +18:01 +02:60 +123 GMT UT GMT+2".split(),
    "UTC-03:00",
    *"UT+1 GMT0 utc EST MST CST IST BST CET JST PDT EST5EDT Etc/GMT+3 Etc/GMT+13 europe/paris".split(),
    *"Japan US/Pacific A/B XYZ+3".split(),
]
MONTHS = {
    "en-US": "January February March April May June July August September October November December",
    "de-DE": "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "fr-FR": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
}
OFFSETS = "Z +00 +0000 +00:00 +02 -0330 +05:30 -08:00 +02:30:15 +023015 +19:00 +2".split()
ZONE_FIELDS = {
    "X": OFFSETS,
    "x": OFFSETS,
    "Z": OFFSETS,
    "O": "GMT GMT+2 GMT-3:30 GMT+02:00 GMT-08:00 gmt+1 UTC".split(),
    "V": "Z UTC GMT+02:00 UT +02:00 +02 Europe/Paris europe/paris America/St_Johns CET PST A/B".split(),
    "z": "UTC GMT PST PDT EST EDT CST MDT CET CEST JST AEST est Europe/Paris +02:00 GMT+02:00 QQQ".split(),
}
CLOCK_CHANGES = ["2021-03-14", "2021-11-07", "2021-03-28", "2021-10-31", "2021-04-04", "2021-10-03"]


def damage(rng: Random, text: str, alphabet: str, chance: float = 0.25) -> str:
    """Sometimes adds, drops or replaces one character."""
    if rng.random() >= chance:
        return text
    at = rng.randint(0, len(text))
    return text[:at] + rng.choice(["", *alphabet]) + text[at + rng.randint(0, 1):]


def digits(rng: Random, most: int) -> str:
    return "".join(rng.choices("0123456789", k=rng.randint(1, most)))


def integer(rng: Random) -> str:
    edge = str(rng.choice([2**15, 2**31, 2**63]) - rng.randint(-1, 1))
    number = rng.choice([digits(rng, 3), digits(rng, 10), digits(rng, 21), edge, "٤٢", "１２"])
    return damage(rng, rng.choice(["", "", "", "-", "+"]) + number, " .,e-+_L\t")


def fraction(rng: Random) -> str:
    if rng.random() < 0.15:
        words = "NaN nan -NaN +NaN Inf -Inf inf Infinity -Infinity +Infinity INFINITY 0x1p3 0x1.8P-1f 0x10"
        return damage(rng, rng.choice([*words.split(), "1e400", "4.9e-324", "3.4028236e38", "-0.0"]), " d")
    whole = rng.choice([digits(rng, 3), digits(rng, 20), "", f"{digits(rng, 3)}{rng.choice(',.')}000"])
    tail = rng.choice(["", ".", "." + digits(rng, 4), "." + digits(rng, 22), "," + digits(rng, 3), ".005"])
    power = rng.choice("eE") + rng.choice(["", "-", "+"]) + str(rng.randint(0, 40))
    exponent = rng.choice(["", "", "", power])
    return damage(rng, rng.choice(["", "", "-", "+"]) + whole + tail + exponent, " .,-dfDF\t\u202f٣")


def boolean(rng: Random) -> str:
    return damage(rng, rng.choice("true false TRUE False tRuE t f 1 0 yes".split()), " e")


def moment(rng: Random) -> datetime.datetime:
    if rng.random() < 0.25:
        day, hours = datetime.datetime.fromisoformat(rng.choice(CLOCK_CHANGES)), 4
    else:
        year = rng.choice([rng.randint(1, 9999), rng.randint(1970, 2060), rng.randint(2000, 2030)])
        day, hours = datetime.datetime(year, 1, 1) + datetime.timedelta(rng.randint(0, 364)), 24
    return day + datetime.timedelta(microseconds=rng.randrange(hours * 3600 * 10**6))


def loose_date(rng: Random) -> str:
    when = moment(rng)
    year = f"{when.year:04}"
    forms = [when.date().isoformat()] * 6
    forms += [f"{year}-{when.month}-{when.day}", year, f"{year}-{when.month:02}", f"{year}-02-29"]
    forms += [f"+{year}-01-31", f"1{year}-06-30", "-0044-03-15", "0000-01-01"]
    return rng.choice(forms)


def loose_timestamp(rng: Random) -> str:
    when = moment(rng)
    clock = rng.choice([f"{when:%H:%M:%S}"] * 5 + [f"{when:%H:%M}", f"{when:%H}", f"{when.hour}:5:7"])
    date = rng.choice([when.date().isoformat(), loose_date(rng)])
    text = date + rng.choice(" T") + clock + rng.choice(["", "", "." + digits(rng, 10)])
    if rng.random() < 0.4:
        text += rng.choice(["", " "]) + rng.choice(ZONE_SPELLINGS)
    return text


def loose_temporal(rng: Random) -> str:
    text = rng.choice([loose_date, loose_timestamp])(rng)
    return damage(rng, text, " \t-T.09Zx/", 0.2) + rng.choice([""] * 20 + [" ", "GMT", " GMT"])


def pattern(rng: Random, with_time: bool) -> list[str]:
    """A Java pattern, as its runs of letters and its pieces of text."""
    year = rng.choice(["yyyy"] * 5 + ["yy", "y", "yyy"])
    month = rng.choice(["MM"] * 4 + ["M", "M", "MMM", "MMMM", "LL", "LLLL"])
    day = rng.choice(["dd", "dd", "d"])
    orders = [[year, month, day], [day, month, year], [month, day, year]] * 3
    orders += [[year, month], [month, day], [year, rng.choice(["D", "DD", "DDD"])], [year, "mm", day]]
    mark = rng.choice(["-", "-", "/", ".", " ", "", ", ", "'x'"])
    pieces = [piece for field in rng.choice(orders) for piece in (mark, field)][1:]
    if rng.random() < 0.05:
        pieces += [" ", "G"]
    if not with_time:
        return pieces
    hour, colon = rng.choice(["HH"] * 4 + ["H", "hh", "h", "kk", "K"]), rng.choice([":", ":", ":", ""])
    time = [rng.choice([" ", "'T'", "' at '"]), hour, colon, "mm"]
    if rng.random() < 0.7:
        time += [colon, "ss"]
        time += rng.choice([[], [], [".", "S" * rng.randint(1, 9)], ["[", ".", "SSS", "]"]])
    if rng.random() < (0.8 if hour[0] in "hK" else 0.05):
        time += [" ", "a"]
    if rng.random() < 0.4:
        zone = rng.choice("X XX XXX XXXX XXXXX x xx xxx Z ZZZZ ZZZZZ O OOOO VV z".split())
        time += rng.choice([[" ", zone], [zone], ["[", zone, "]"]])
    return pieces + (["[", *time, "]"] if rng.random() < 0.15 else time)


def spell_piece(rng: Random, piece: str, when: datetime.datetime, locale: str) -> str:
    letter, width = piece[:1], len(piece)
    if letter in ("M", "L") and width > 2:
        name = MONTHS[locale].split()[when.month - 1]
        name = name if width == 4 else name[:3] + ("" if locale == "en-US" else ".")
        return rng.choice([name, name, name.upper(), name.lower()])
    numbers = {
        "y": when.year % 100 if width == 2 else when.year,
        "M": when.month,
        "L": when.month,
        "d": rng.choice([when.day] * 9 + [31]),
        "D": when.timetuple().tm_yday,
        "H": when.hour,
        "k": when.hour or 24,
        "K": when.hour % 12,
        "h": when.hour % 12 or 12,
        "m": when.minute,
        "s": when.second,
    }
    if letter in numbers:
        return str(numbers[letter]).zfill(width)
    if letter == "S":
        return digits(rng, width)
    if letter == "a":
        return "AM" if when.hour < 12 else rng.choice(["PM", "pm"])
    if letter == "G":
        return "AD" if when.year > 4000 else rng.choice(["AD", "BC"])
    if letter in ZONE_FIELDS:
        return rng.choice(ZONE_FIELDS["O" if piece == "ZZZZ" else letter])
    return piece.strip("'")


def patterned(rng: Random, pieces: list[str], locale: str = "en-US") -> str:
    if rng.random() < 0.08:
        return loose_temporal(rng)
    when, text = moment(rng), ""
    for piece in pieces:
        if piece == "[" and rng.random() < 0.4:
            break
        if piece not in ("[", "]"):
            text += spell_piece(rng, piece, when, locale)
    return damage(rng, text, " 019-+:", 0.15)
