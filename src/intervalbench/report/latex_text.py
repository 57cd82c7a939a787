"""Any text as ASCII that pdfLaTeX prints with its own fonts."""

import re
import unicodedata

from .layout import Formula, Marked, one_line

_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma tau "
    "upsilon varphi chi psi omega"
)
_CAPITALS = "A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P - Sigma T Upsilon Phi X Psi Omega"
_SIGNS = (
    "±pm ∓mp ≤leq ≥geq ≠neq ≈approx ∞infty √surd ∑sum ∫int ∂partial ∈in ∝propto →to ←gets ·cdot ÷div †dagger "
    "‡ddagger ϑvartheta ϕphi ϵepsilon \N{MULTIPLICATION SIGN}times \N{MINUS SIGN}- \N{TILDE OPERATOR}sim "
    "\N{SCRIPT SMALL L}ell"
)
_LETTERS = "ßss øo ØO łl ŁL æae ÆAE œoe ŒOE \N{LATIN SMALL LETTER DOTLESS I}i"
_IN_FORMULAS = {
    **{chr(code): name for code, name in enumerate(_GREEK.split(), ord("\N{GREEK SMALL LETTER ALPHA}"))},
    **{chr(code): name for code, name in enumerate(_CAPITALS.split(), ord("\N{GREEK CAPITAL LETTER ALPHA}"))},
    **{word[0]: word[1:] for word in _SIGNS.split()},
}
_CHARACTERS = {
    **{sign: f"${name}$" if len(name) == 1 else f"$\\{name}$" for sign, name in _IN_FORMULAS.items()},
    **{word[0]: f"\\{word[1:]}{{}}" for word in _LETTERS.split()},
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",  # babel makes this one active
    "[": "{[}",  # after the end of a row, these two would be read as its options
    "*": "{*}",
    "°": r"$^\circ$",
    "—": "---",
    "“": "``",
    "”": "''",
    "\N{EN DASH}": "--",
    "\N{HYPHEN}": "-",
    "\N{PRIME}": "$'$",
    "\N{FRACTION SLASH}": "/",
    "\N{LEFT SINGLE QUOTATION MARK}": "`",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
}
# Each combining accent, with its command in text and in a formula.
_ACCENTS = {
    "\u0300": ("`", "grave"),
    "\u0301": ("'", "acute"),
    "\u0302": ("^", "hat"),
    "\u0303": ("~", "tilde"),
    "\u0304": ("=", "bar"),
    "\u0306": ("u", "breve"),
    "\u0307": (".", "dot"),
    "\u0308": ('"', "ddot"),
    "\u030a": ("r", "mathring"),
    "\u030b": ("H", "ddot"),
    "\u030c": ("v", "check"),
    "\u0327": ("c", "underline"),
}
_SCRIPTS = {"<super>": "^", "<sub>": "_"}


def latex_text(text: str) -> str:
    """Users' text stays text. A letter that TeX's own fonts lack is given by its code, as `[U+540D]`."""
    if text.isascii() and text.replace(".", "").isdigit():  # most cells
        return str(text)
    if isinstance(text, Marked):  # the mark takes no room, so that digits stay in line
        return rf"{latex_text(text[:-1])}\rlap{{$^{{{_CHARACTERS[text[-1]].strip('${}')}}}$}}"
    escaped = _letters(unicodedata.normalize("NFC", one_line(text)))
    if isinstance(text, Formula):
        escaped = re.sub(r"(?<![^ ])([b-z])(\d?)(?![^ ,:])", _italic, escaped)
    return re.sub(r"^-(?=\d)", "$-$", escaped)


def _italic(name: re.Match[str]) -> str:
    return f"${name[1]}_{name[2]}$" if name[2] else f"${name[1]}$"


def _letters(text: str) -> str:
    return "".join(_letter(*pair) for pair in re.findall(r"(.)([\u0300-\u036f]*)", text))


def _letter(letter: str, accents: str) -> str:
    if letter.isascii() or letter in _CHARACTERS:
        text = _CHARACTERS.get(letter, letter)
    elif (plainer := unicodedata.normalize("NFKD", letter)) != letter:
        text = _letters(plainer)
        if script := _SCRIPTS.get(unicodedata.decomposition(letter).partition(" ")[0]):
            text = rf"${{}}{script}{{\mbox{{\scriptsize {text}}}}}$"
    else:
        text = "" if unicodedata.category(letter) in ("Cf", "Mn") else f"{{[}}U+{ord(letter):04X}]"
    for in_text, in_formula in (_ACCENTS[accent] for accent in accents if accent in _ACCENTS):
        if re.fullmatch(r"\$[^$]+\$", text):
            text = f"$\\{in_formula}{{{text[1:-1]}}}$"
        elif re.fullmatch("[A-Za-z]", text):
            text = f"\\{in_text}{{{text}}}"
    return text
