"""Translates dates such as "5. März 2021" into English, which pandas can read."""

import re

import pyarrow as pa

# Each line starts with the English abbreviation. The other names, without accents, are German,
# French, Spanish, Portuguese, Italian, Dutch, Swedish, Danish or Norwegian.
MONTHS = (
    "jan januar janner janvier enero janeiro gennaio januari",
    "feb februar fevrier febrero fevereiro febbraio februari",
    "mar marz maerz mrz mars marzo marco maart mrt marts",
    "apr april avril abril aprile",
    "may mai mayo maio maggio mei maj",
    "jun juni juin junio junho giugno",
    "jul juli juillet julio julho luglio",
    "aug august aout agosto augustus augusti",
    "sep september septembre septiembre setembro settembre",
    "oct oktober octobre octubre outubro ottobre",
    "nov november novembre noviembre novembro",
    "dec dezember decembre diciembre dezembro dicembre december desember",
)
WEEKDAYS = (
    "montag dienstag mittwoch donnerstag freitag samstag sonntag "
    "lundi mardi mercredi jeudi vendredi samedi dimanche "
    "lunes martes miercoles jueves viernes sabado domingo "
    "segunda-feira terca-feira quarta-feira quinta-feira sexta-feira "
    "lunedi martedi mercoledi giovedi venerdi sabato domenica "
    "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag "
    "mandag tisdag tirsdag onsdag torsdag fredag lordag lørdag sondag søndag"
)
DATE = re.compile(
    r"(?:(?P<weekday>[a-zø-]+)\.?,? (?:den )?(?=\d))?"
    r"(?:(?P<day>\d\d?)(?:er|[o°])?[-./ ]+(?:de )?)?"
    r"(?P<month>[a-z]{3,})[-./ ]+(?:del? )?(?P<year>(?:\d\d)?\d\d)"
)
ACCENTS = re.compile("[\u0300-\u036f]")


def in_english(days: pa.Array) -> pa.Array:
    """`days` are folded. What is not such a date stays as it is."""
    return pa.array(map(_in_english, days.to_pylist()), days.type)


def _in_english(day: str) -> str:
    date = DATE.fullmatch(ACCENTS.sub("", day))
    # Another word before the day, as in "paid 5 may 2021", is part of the value.
    if not date or not _abbreviates(date["weekday"] or "", WEEKDAYS):
        return day
    months = [names[:3] for names in MONTHS if _abbreviates(date["month"], names)]
    return f"{date['day'] or ''} {months[0]} {date['year']}".strip() if len(months) == 1 else day


def _abbreviates(word: str, names: str) -> bool:
    return f" {word}" in f" {names}"
