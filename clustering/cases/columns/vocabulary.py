"""What columns are called. Patterns are searched in `names.words`: lower case, with no accents."""

import re
from typing import NamedTuple

from clustering.cases.columns.names import words


def _word(choices: str) -> str:
    """Match a whole word, also where it touches digits or Chinese."""
    return rf"(?<![a-z])(?:{choices})(?![a-z])"


_GLUED = "(?:gps|geo|dec|map|loc|wgs|bd|gcj)?"
LONGITUDE = (
    rf"longitud|{_word(_GLUED + '(?:lon|long|lng|longi)(?:dd|x)?')}|[经經経]度|долгота|langengrad"
    r"|lengtegraad|l(?:a|ae|æ|e)ngde?grad|laengengrad|pituusaste|długosc geo\w*|dlugosc geo\w*"
)
LATITUDE = (
    rf"latt?itud|{_word(_GLUED + '(?:lat|lati)(?:dd|y)?')}|[纬緯]度|широта|breitengrad"
    r"|breedtegraad|bredde?grad|leveysaste|szerokosc geo\w*"
)
EASTING = r"easting|rechtswert|ostwert|[横橫][坐座][标標]"
NORTHING = r"northing|hochwert|nordwert|[纵縱][坐座][标標]"
# These also mean other things, so they count only as a pair whose names are otherwise the same.
TWINS = [
    (r"(?<![a-z])x|(?<!ma)x(?![a-z])", r"(?<![a-z])y|y(?![a-z])"),
    (_word("e|east|este?|leste|ost|øst|oost"), _word("n|north|norte|nord|noord")),
    (_word("la?e?nge"), _word("breite")),
]
AXES = [LONGITUDE, LATITUDE, EASTING, NORTHING, *(axis for twins in TWINS for axis in twins)]
POINT = (
    r"^(?:coord(?:s|inates?|enadas|onnees)?|koordinaten|location|geom|geometry|point|[坐座][标標])$"
)
SECOND_PLACE = _word("end|to|dest|destination|dropoff|home|centroid|station")


class Naming(NamedTuple):
    """The names of one role, best first, and the words that rule a name out."""

    patterns: list[str]
    unless: str


_CASE = (
    "case|incide?nt|crime|offen[cs]e|complaint|cmplnt|request|service|sr|report|event|call|ticket"
    "|record|accident|crash|collision|issue|problem|violation|occurrence"
)
_CASE_ABROAD = (
    "delito|incidente|accidente|acidente|hecho|caso|solicitud|solicitacao|denuncia|reporte|aviso"
    "|ocorrencia|crime|reato|evento|segnalazione|infraction|declaration|anomalie|demande|requete"
    "|signalement|dossier|incident|accident|acc|melding|zaak|delict|zgłoszenia|zdarzenia"
    "|servicio|servico|expediente?|chamado|pratica"
)
_OF = "(?: (?:de|del|do|da|di|du|d|of|van))?"
_TYPE = "type|tipo|tipus|tipologia|typ|art|soort|rodzaj|clase|classe|nature|natureza"
_NUMBER = "id|no|nr|num|number|numero|nummer|n|key|ref|reference"
_KEY = _word(f"{_NUMBER}|objectid")
_PERSON = (
    _word("age|sex|race|gender|marital|civil|victim|vict?|susp|suspect|perp|persona?|owner|home")
    + "|性[别別]|婚姻|[户戶]籍"
)
_STATUS = "status|statut|estatus|[状狀][态態]|[状狀][况況]"

CATEGORY = Naming(
    [
        rf"^(?:(?:{_CASE}|main|mci|primary) ?)?(?:category|categori[ae]|kategori[ea]?)$",
        rf"\b(?:{_CASE}|primary) ?(?:type|category|class)\b|^(?:service|request) name$",
        rf"\b(?:{_CASE})\b.*\b(?:group|category)\b",
        rf"^(?:{_TYPE}|categori[ae]){_OF} ?(?:{_CASE_ABROAD})\b|^type of (?:{_CASE})",
        r"^(?:案件|[问問][题題])?大[类類](?:名[称稱])?$",
        r"(?:案件|案[类類]|事件|事故|警情|[问問][题題]|[诉訴]求|投[诉訴]|工[单單]|犯罪)[大主]?[类類分性]",
        r"^(?:hoofd|haupt)?(?:categor|kategor)|^(?:unfall|delikt|schadens?|meldungs)(?:art|typ)$",
        r"\b(?:offen[cs]e|ofns|crime|crm|service)\b.*\b(?:desc|description|name)\b",
        rf"^(?:{_TYPE}|group|class|kind|offen[cs]e|crime|service|service code|call reason)$",
        r"^(?:nature|problem|text general code|causa|cause|motivo|motif|anliegen|assunto)$",
        r"^(?:delito|delitto|reato|delikt|delict|straftat|infraction|modalidad|conducta|rubrica)$",
        r"^(?:案[类類由]|[大主][类類](?:名[称稱])?)$",
        r"categor(?:y|i[ae])|kategori|[类類][别別型]|分[类類]|[种種][类類]",
    ],
    rf"{_PERSON}|{_STATUS}|\b(?:outcome|resol|date|vehic|weather|road)|[车車]|天[气氣候]|道路",
)
ID = Naming(
    [
        rf"^(?:unique key|(?:(?:{_CASE}|unique|dr|enquiry) ?)+(?:{_NUMBER}))$",
        rf"^(?:{_NUMBER}|codigo|codice){_OF} (?:{_CASE_ABROAD})$",
        rf"^(?:{_CASE_ABROAD}) ?(?:{_NUMBER})$",
        r"^(?:id|uid|uuid|identifiant|identificador|identificativo|identyfikator|folio|reference)$",
        r"^(?:protocoll?o|expediente|aktenzeichen|kenmerk|radicado|accident index)$",
        r"^(?:vorgangs|fall|meldungs?|meldings|unfall|arende|saks?) ?(?:nummer|nr|id)$",
        r"^(?:案件|事件|事故|工[单單]|受理|警情|接警)?(?:[编編][号號码碼]|[单單案][号號]|流水[号號]|id)$",
        r"^(?:任[务務]|案卷|案件)[编編]?[号號]$|^(?:num bo|ccn|dc key)$",
        r"^(?:objectid|object id|global ?id)$",
    ],
    "^$",
)
STATUS = Naming(
    [rf"^(?:(?:{_CASE}|current) ?)?status(?: desc\w*| name)?$", _STATUS, "bearbeitungsstand"],
    rf"{_PERSON}|date|time|notes?\b|geocod|match|\b(?:light|road|weather)|[时時][间間]|路|天[气氣候]",
)
# In "state" or "estado" there may as well be Texas or Jalisco, so the values must bear these out.
MAYBE_STATUS = _word("state|estado|estat|etat|stato|stan|situacao|situacion|zustand|tila")
STATUS_VALUES = (
    r"(?i)\b(open|closed|pending|fixed|resol|abiert|cerrad|pendi?ent|abert|fechad|conclu|ouvert"
    r"|ferm|clos|trait|en cours|apert|chius|offen|erledigt|otwart|zamkni|finaliz|atendid)"
)
PLACE = Naming(
    [
        r"addr?ess|\badd?r\b|direccio|endereco|indirizzo|\badres|osoite|地址|地[点點]",
        _word("street|streetname|strasse|straat|calle|rue|voie|via|rua|logradouro|ulica|gata|gade")
        + r"|carrer\b|strassenname|straatnaam|vejnavn|路名|路段|道路名|街道名",
        r"^(?:hundred |street |location )?block$|^intersection$|^(?:place|location|road) name$",
        r"^(?:(?:incident )?location|place|locali[sz]acion|localisation|ubicacion|lugar|lieu|luogo"
        r"|locatie|standort|tatort|miejsce|(?:[发發]生)?位置)$",
    ],
    rf"{_PERSON}|{_KEY}|{_word(_TYPE)}|mail|\b(?:ip|url|web|zip|code|cross|city|state|light|dir)"
    r"(?:\b|ection)|suffix|prefix|condition|[类類][别別型]",
)
DISTRICT = Naming(
    [
        r"^(?:nom |nombre )?(?:district|borough|boro|distrito|districte|distretto"
        r"|arrondissement|(?:stadt)?bezirk|stadsdeel|dzielnica"
        r"|bydel|alcaldia|comuna)(?: name| nm)?$"
        r"|^(?:所[属屬在])?(?:行政|城|[辖轄])?[区區][域县縣别別]?(?:名[称稱]?)?$",
        r"neighbou?rhood|barrio|barri\b|bairro|quartier|(?:stadt|orts)teil|stadtkreis|\b(?:wijk|buurt)"
        r"|stadsdel|osiedle|^(?:所[属屬在])?(?:街道|社[区區])(?:名[称稱])?$|[乡鄉][镇鎮]",
        r"district|distrito|arrondissement|bezirk|alcaldia|delegacion|municipio|freguesia|colonia",
        r"^(?:(?:community|police|lsoa) )?(?:area|lsoa)(?: name)$|^community area$",
        _word("ward|precinct|borough|localidad|bez|kreis") + r"|^(?:division|beat|zon[ae]|lsoa)\b",
    ],
    rf"{_PERSON}|{_word(_TYPE)}|\b(?:park|taxi|school|shape|computed)\b",
)


def names_say_lat_first(names: tuple[str, ...]) -> bool | None:
    """Read the order from two columns' names, or from one such as `lat_lon`."""
    spelt = re.sub("([经經])(?=[纬緯])", r"\1度", " ".join(map(words, names)))
    spelt = re.sub(r"(lat)(?=lo?ng?)|(lon|lng|long)(?=lat)", r"\1\2 ", spelt)
    if re.fullmatch("geo point(?: 2d)?", spelt):  # On Opendatasoft's portals.
        return True
    for east, north in ((LONGITUDE, LATITUDE), (EASTING, NORTHING), (_word("x|xy"), r"\by\b|xy\b")):
        if (across := re.search(east, spelt)) and (up := re.search(north, spelt)):
            return up.start() < across.start()
    return None


def shifted_system(name: str) -> str | None:
    """Return GCJ-02 or BD-09 if a column's name speaks of it."""
    if re.search(r"gcj|amap\b|gaode|高德|[腾騰][讯訊]|火星", words(name)):
        return "GCJ-02"
    return "BD-09" if re.search(r"\bbd ?(09|lng|lon|lat)|baidu|百度", words(name)) else None
