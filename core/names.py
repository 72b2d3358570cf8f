"""File names for people, which Windows, macOS and Linux can all hold.

An ordinary name stays as it is. In any other, the troublesome characters are written as in a URL,
so that different names stay different and `urllib.parse.unquote` gives the name back: `King Jr.`
becomes `King Jr%2E`. Only a name that is too long loses its end, for a digest of the whole.
"""

import hashlib
import re
import unicodedata
from urllib.parse import unquote

# File systems allow 255 bytes. The rest is for suffixes, and for Windows' limit on a whole path.
LONGEST_BYTES = 150
DIGEST_DIGITS = 16
_CUT_MARK = "%7E"  # an escaped tilde, which no other name is given

_UNPORTABLE = re.compile(
    r"""
    [\x00-\x1f\x7f<>:"/\\|?*]   # Windows forbids these
    | [\ud800-\udfff]           # bytes that are not UTF-8, which macOS refuses
    | %(?=[0-9a-f]{2})          # it would read as an escape
    | \A[. ]                    # a leading dot hides a file, and Explorer drops a leading space
    | [. ]\Z                    # Windows drops these
    | \A(?=(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³])\ *(?:\.|\Z)).  # its devices
    | (?<=\Ametadata)\.(?=jsonl\Z)  # a dataset's labels lie beside its people
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Hugging Face's loader takes a folder for a split if one of these words stands in its name between
# digits, "-", ".", "_" or spaces. Only lower case counts. See `datasets/data_files.py`.
_SPLIT_WORD = re.compile(
    r"(?<![^-._ 0-9])(train|training|validation|valid|dev|val|test|testing|eval|evaluation)"
    r"(?![^-._ 0-9])"
)


def portable_name(name: str) -> str:
    """A name for a file or a folder, with room for a suffix. See also `folded`."""
    return _shortened(_escape_unportable(name), name)


def person_folder(name: str) -> str:
    """A portable name that a dataset's loaders take for nothing but a person."""
    # The last letter is escaped, as the first would leave the word "val" of "eval".
    text = _SPLIT_WORD.sub(
        lambda word: word[0][:-1] + _escaped(word[0][-1]), _escape_unportable(name)
    )
    if text.startswith("__"):  # Hugging Face passes over such folders, as it does __pycache__
        text = _escaped("_") + text[1:]
    return _shortened(text, name)


def person_of_folder(folder: str) -> str:
    """The name that `person_folder` gave this folder, and else the folder's own."""
    name = unquote(folder)
    return name if person_folder(name) == folder else folder


def folded(name: str) -> str:
    """Equal for names that Windows or macOS take for one: in another case, or accent encoding."""
    return unicodedata.normalize("NFC", name).casefold()


def _escape_unportable(name: str) -> str:
    return _UNPORTABLE.sub(lambda found: _escaped(found[0]), name)


def _escaped(character: str) -> str:
    return "".join(f"%{byte:02X}" for byte in character.encode(errors="surrogatepass"))


def _shortened(text: str, name: str) -> str:
    if 0 < len(text.encode()) <= LONGEST_BYTES:
        return text
    digest = hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()[:DIGEST_DIGITS]
    start = text.encode()[: LONGEST_BYTES - len(_CUT_MARK) - DIGEST_DIGITS]
    return start.decode(errors="ignore") + _CUT_MARK + digest
