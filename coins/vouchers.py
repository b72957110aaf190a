"""Write and read vouchers: a wallet, the coins it has earned and a signature, as 24 digits.

It is worked out whenever it is shown, so earning coins writes nothing. Being all digits, it can be
read aloud, and looks unlike a recovery code.
"""

import unicodedata
from dataclasses import dataclass
from functools import cached_property, reduce

from django.utils.crypto import constant_time_compare, salted_hmac

from coins.errors import Declined
from studies.keys import key_from
from studies.models import Study

WALLET_DIGITS, TOTAL_DIGITS, SIGNATURE_DIGITS = 11, 3, 9
LENGTH = WALLET_DIGITS + TOTAL_DIGITS + SIGNATURE_DIGITS + 1

# Damm's check digit catches every wrong digit, and every swap of two neighbours.
_DAMM = (
    "0317598642",
    "7092154863",
    "4206871359",
    "1750983426",
    "6123045978",
    "3674209581",
    "5869720134",
    "8945362017",
    "9438617205",
    "2581436790",
)


class Forged(Declined):
    """Refuse a code whose digits are in order but whose signature is not.

    No slip of a finger causes that.
    """


@dataclass(frozen=True)
class Voucher:
    study: Study
    wallet: str
    total: int

    @classmethod
    def of(cls, study: Study, *, secret: str, total: int) -> "Voucher":
        """Return the voucher for `total` coins of whoever holds this secret."""
        return cls(study, _digits(study, "wallet", secret, WALLET_DIGITS), total)

    @cached_property
    def code(self) -> str:
        """Return the 24 digits: the wallet, the total, the signature and a check digit."""
        signed = f"{self.wallet}{self.total:0{TOTAL_DIGITS}}"
        body = signed + _digits(self.study, "signature", signed, SIGNATURE_DIGITS)
        return f"{body}{check_digit(body)}"

    @property
    def groups(self) -> list[str]:
        """Return the code in groups of four digits."""
        return [self.code[start : start + 4] for start in range(0, LENGTH, 4)]

    def key(self, purpose: str) -> int:
        """Return a row's key for one purpose.

        Those for different purposes cannot be joined, or turned into a code.
        """
        return key_from(_digest(self.study, purpose, self.wallet))


def read(study: Study, typed: str) -> Voucher:
    """Return the voucher that a typed or scanned code stands for, or say what is wrong with it."""
    marks = [mark for mark in typed if mark.isalnum()]
    if not all(mark.isdecimal() for mark in marks):
        raise Declined(
            "That is not a wallet code",
            "A wallet code has digits only. A code with letters is private: never ask for it.",
        )
    code = "".join(str(unicodedata.decimal(mark)) for mark in marks)
    if len(code) != LENGTH:
        raise Declined(f"That is {len(code)} digits", f"A wallet code has {LENGTH}.")
    if check_digit(code):
        raise Declined("A digit is wrong", "Read the code again, four digits at a time.")
    voucher = Voucher(study, code[:WALLET_DIGITS], int(code[WALLET_DIGITS:][:TOTAL_DIGITS]))
    if not constant_time_compare(code, voucher.code):
        raise Forged("This code is not valid", "It was changed, or belongs to another study.")
    return voucher


def check_digit(digits: str) -> int:
    """Return the digit to append, which is 0 for a code that already ends in the right one."""
    return reduce(lambda state, digit: int(_DAMM[state][int(digit)]), digits, 0)


def _digits(study: Study, purpose: str, text: str, count: int) -> str:
    return f"{int.from_bytes(_digest(study, purpose, text)) % 10**count:0{count}}"


def _digest(study: Study, purpose: str, text: str) -> bytes:
    return salted_hmac(f"coins:{study.pk}:{purpose}", text, algorithm="sha256").digest()
