"""Names and numbers that find their way into case ids and into text copied from a pathology report."""

import re
import unicodedata
from collections.abc import Iterable

from calcmap.core.lexicon import plain

LEFT_OUT = "…"
_RECORD_NUMBER_DIGITS = 6  # shorter ones are study codes, such as CBIS-DDSM's P_00038

# Stems, so that the neighbouring languages of medicine are covered too: adenosis, Adénose, adenosi.
_STEMS = re.compile(
    "aden(o|om)|apo[ck]rin|atroph|atyp|atip|b[ei]ni[gn]|biops|[ck]al[ckz]if|[ck]ar[cz]inom|cancer|cellul|[ck]olumn"
    "|[ck]omedo|[ck]ribri|[cz]yst|du[ck]t(al|ul|us)|e[ck]tasi|epithel|excis|exzis|fibro|focal|granulom|hamartom"
    "|histol|infiltr|inflam|invasi|karzin|lipom|lobul|lumpect|lymph|malign|mamma|mamm[oi]|mast(ect|ekt|it|op)"
    "|medull|metasta|mi[ck]ro|mu[cz]in|ne[ck]ros|ne[ck]rot|nucle|papill|patholog|phyllo|plasi|plasti|pleomor|prolifer"
    "|s[ck]leros|sarcom|stereota|stroma|tubul|tumou?r|va[ck]uu|vascul|^grad(e|o|ing)?$"
)
_WORDS = frozenset(
    """a adh alh an and at blunt breast by calcium calcs canal canalaire cell cells change changes clear complex core
    dcis de disease duct ducts dystrophic er evidence fat fatty fea features flat foci focus follow for from her hers
    high i idc ii iii ilc in inadequate intermediate is lcis left lesion lin low margin margins mixed month months
    necrosis needle negative no node nodes non normal nos not nst of only or pash poorly positive pr radial right
    risk scar seen sentinel situ solid special specimen stable surgery surgical the tissue to type udh uncertain up
    usual vab well moderately differentiated with without year years associated follow-up simulated
    paget nottingham elston ellis nuys""".split()  # noqa: SIM905 (a list would fill a page)
)
_CODE = re.compile(r"b[1-5][abc]?|g[1-3]|p?t(is|[0-4][a-d]?)|n[0-3]|her2|ki67|\d{0,3}(mm|cm|g)?")
_NO_ONES_NAME = frozenset(
    {"anon", "anonymous", "anonymized", "case", "patient", "subject", "test", "unknown", "left", "right", "mlo"}
)
_DATE = r"\d{1,4}[./-]\d{1,2}[./-]\d{2,4}|\d{1,2}[ -](jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*[ -]\d{2,4}"
# Accession and record numbers are long, or are a year and a number: S24-123.
_NUMBERS = re.compile(rf"{_DATE}|[\w/-]*(\d{{4}}|\d\d[/-]\d{{3}})[\w/-]*|\S+@\S+", re.IGNORECASE)
_TITLED = re.compile(r"\b(dr|prof|mrs?|ms|miss|frau|mme|name|patient|pt)\b[.:]?\s+(?=(\w+))", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?")


def _is_medical(word: str) -> bool:
    bare = unicodedata.normalize("NFKD", word.casefold()).encode("ascii", "ignore").decode().removesuffix("'s")
    return bare in _WORDS or bool(_CODE.fullmatch(bare) or _STEMS.search(bare))


def _name_words(names: Iterable[str]) -> set[str]:
    words = {word for name in names for word in plain(name).split() if len(word) > 2 and word.isalpha()}
    return words - _NO_ONES_NAME


def without_identifiers(text: str, known: Iterable[str] = ()) -> str:
    """Less the `known` names and ids, long numbers, dates, and capitalised words that are not of pathology."""
    known = [each for each in known if len(each) > 2]
    for identifier in known:
        text = re.sub(rf"(?<!\w){re.escape(identifier)}(?!\w)", LEFT_OUT, text, flags=re.IGNORECASE)
    text = _NUMBERS.sub(LEFT_OUT, text)
    names = _name_words(known) | {found[2].casefold() for found in _TITLED.finditer(text) if not _is_medical(found[2])}

    def kept(found: re.Match[str]) -> str:
        word, before, after = found[0], text[: found.start()].strip(), text[found.end() :]
        opens_a_sentence = before[-1:] in ("", ".", ";") and (re.match(r" [a-zà-ÿ]", after) or not (before or after))
        looks_like_a_name = word[0].isupper() and not opens_a_sentence and not _is_medical(word)
        return LEFT_OUT if word.casefold() in names or looks_like_a_name else word

    return _joined(_WORD.sub(kept, text))


def diagnosis_only(text: str) -> str:
    """Only the words of pathology. For a lesson, which outlives its library's cases and goes to a whole class."""
    kept = _joined(_WORD.sub(lambda found: found[0] if _is_medical(found[0]) else LEFT_OUT, without_identifiers(text)))
    return kept if _WORD.search(kept) else ""


def _joined(text: str) -> str:
    return re.sub(rf"{LEFT_OUT}([\W_]*{LEFT_OUT})+", LEFT_OUT, text)


def identifies(case_id: str, patient_ids: Iterable[str], name: str = "") -> bool:
    """Whether a case id holds its patient's record number, with or without its leading zeros, or her name."""
    numbers = {digits for each in patient_ids if len(digits := re.sub(r"\D", "", each)) >= _RECORD_NUMBER_DIGITS}
    digits = re.sub(r"\D", "", case_id)
    by_number = any(
        number in digits or (len(short := number.lstrip("0")) > 4 and short in digits) for number in numbers
    )
    return by_number or bool(_name_words([name]) & set(re.findall(r"[^\W\d_]+", case_id.casefold())))
