"""The words that occur inside dates and clocks."""

import re
from functools import lru_cache

from clustering.cases.columns.names import words

_MONTHS = """
january february march april may june july august september october november december
januar/jänner februar/feber märz/maerz/mrz april mai juni juli august september oktober november
dezember
janvier février mars avril mai juin juillet août septembre octobre novembre décembre
enero febrero marzo abril mayo junio julio agosto septiembre/setiembre octubre noviembre diciembre
gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre
janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro
januari februari maart/mrt april mei juni juli augustus september oktober november december
januari februari marts april maj juni juli augusti september oktober november desember
stycznia/styczeń lutego/luty marca/marzec kwietnia/kwiecień maja czerwca/czerwiec lipca/lipiec
sierpnia/sierpień września/wrzesień października listopada grudnia/grudzień
января/январь февраля/февраль марта апреля/апрель мая/май июня/июнь июля/июль августа
сентября/сентябрь октября/октябрь ноября/ноябрь декабря/декабрь
"""
_WEEKDAYS = """
monday tuesday wednesday thursday friday saturday sunday
montag dienstag mittwoch donnerstag freitag samstag sonnabend sonntag
lundi mardi mercredi jeudi vendredi samedi dimanche
lunes martes miércoles jueves viernes sábado domingo
lunedì martedì mercoledì giovedì venerdì sabato domenica
segunda terça quarta quinta sexta feira
maandag dinsdag woensdag donderdag vrijdag zaterdag zondag
måndag mandag tisdag tirsdag onsdag torsdag fredag lördag lørdag söndag søndag
poniedziałek wtorek środa czwartek piątek sobota niedziela
понедельник вторник среда четверг пятница суббота воскресенье
"""
_FILLERS = """
t at of the st nd rd th hrs um den uhr le er a as de del la las o alle ore om uur kl r г года в
日 号 號 秒 일 초
"""
# Weekdays and words such as "de" say nothing that the numbers do not.
_SILENT = set(_FILLERS.split()) | {
    day[:length] for day in words(_WEEKDAYS).split() for length in range(2, len(day) + 1)
}
_MARKS = {
    "A": "am 上午 早上 凌晨 清晨 午前 오전",
    "P": "pm 下午 晚上 傍晚 午後 오후",
    "N": "中午",
    "Z": "z utc gmt ut",
    "R": "民國 民国 中華民國",
    "Y": "年 년",
    "-": "月 월",
    ":": "h 时 時 点 點 分 시 분",
}
_SYMBOLS = {word: mark for mark, text in _MARKS.items() for word in text.split()}
_CHINESE_WEEKDAY = "(?:星期|礼拜|禮拜|周|週)[一二三四五六日天]|[(（][一二三四五六日][)）]"
_UNSPACED = "|".join(word for word in _SYMBOLS if not word.isascii())
TOKEN = re.compile(
    rf"{_CHINESE_WEEKDAY}|{_UNSPACED}|(?i:[ap]\.?\s?m\b\.?)|[A-Za-zªºÀ-ӿ]+|0+|.", re.DOTALL
)


def _abbreviations() -> dict[str, int]:
    """Return the month of every name, and of each shortening that fits one month alone."""
    months: dict[str, set[int]] = {}
    for position, names in enumerate(_MONTHS.split()):
        for name in words(names).split():
            for length in range(3, len(name) + 1):
                months.setdefault(name[:length], set()).add(position % 12 + 1)
    return {name: min(found) for name, found in months.items() if len(found) == 1}


_MONTH_OF = _abbreviations()


def month_of(text: str) -> int:
    """Return the month that `text` names, from 1, or 0."""
    return _MONTH_OF.get(words(text), 0)


@lru_cache(maxsize=4096)
def symbol(token: str) -> str | None:
    """Return a token as the grammar spells it, or None if it belongs in no date."""
    if token[0] in "0+-/.,:":
        return token
    if token.isspace() or token in "\"'_()°" or re.fullmatch(_CHINESE_WEEKDAY, token):
        return " "
    word = words(token.lower()).replace(" ", "")
    if mark := _SYMBOLS.get(token) or _SYMBOLS.get(word):
        return mark
    if word in _MONTH_OF:
        return "M"
    # CST is Chicago, Havana or Shanghai. A city's file means its own, so the clock is local.
    names_zone = re.fullmatch("[A-Z]{2,3}T|MES?Z|MSK", token)
    return " " if token in _SILENT or word in _SILENT or names_zone else None
