"""The functions of `math` to about 50 digits, for arguments at which they are finite and not special."""

import decimal
from collections.abc import Callable
from decimal import Decimal
from functools import cache

DIGITS = 60
# Enough to take whole turns out of the largest f64, and to subtract erf(28) from 1.
MANY_DIGITS = 420
ONE = Decimal(1)

decimal.getcontext().prec = DIGITS


def series(first: Decimal, ratio: Callable[[int], Decimal]) -> Decimal:
    """A sum in which term n is ratio(n) times the one before."""
    total, term, n = first, first, 1
    while total + (term := term * ratio(n)) != total:
        total, n = total + term, n + 1
    return total


def atan(x: Decimal) -> Decimal:
    if abs(x) > Decimal("0.1"):
        return 2 * atan(x / (1 + (1 + x * x).sqrt()))
    return series(x, lambda n: -x * x * (2 * n - 1) / (2 * n + 1))


@cache
def pi() -> Decimal:
    with decimal.localcontext(prec=MANY_DIGITS):
        return 4 * atan(ONE)


def sin(x: Decimal, quarter_turns: int = 0) -> Decimal:
    with decimal.localcontext(prec=MANY_DIGITS):
        angle = x + quarter_turns * pi() / 2
        half_turns = (angle / pi()).to_integral_value()
        angle = (angle - half_turns * pi()) * (-1 if half_turns % 2 else 1)
    square = angle * angle
    return series(+angle, lambda n: -square / (2 * n * (2 * n + 1)))


def atan2(y: Decimal, x: Decimal) -> Decimal:
    return atan(y / x) + (pi().copy_sign(y) if x < 0 else 0)


def expm1(x: Decimal) -> Decimal:
    return series(x, lambda n: x / (n + 1)) if abs(x) < 1 else x.exp() - 1


def log1p(x: Decimal) -> Decimal:
    return +x if abs(x) < Decimal("1e-25") else (1 + x).ln()


def sinh(x: Decimal) -> Decimal:
    return (expm1(x) - expm1(-x)) / 2


def tanh(x: Decimal) -> Decimal:
    t = expm1(2 * min(abs(x), Decimal(100)))
    return (t / (t + 2)).copy_sign(x)


def erf(x: Decimal) -> Decimal:
    if abs(x) > 28:
        return ONE.copy_sign(x)
    square = x * x
    return 2 / pi().sqrt() * (-square).exp() * series(x, lambda n: 2 * square / (2 * n + 1))


def erfc(x: Decimal) -> Decimal:
    with decimal.localcontext(prec=min(DIGITS + int(min(x * x, Decimal(1000)) / 2), MANY_DIGITS)):
        return 1 - erf(x)


def arity(name: str) -> int:
    return 2 if name in ("powf", "atan2") else 1


FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    "sqrt": Decimal.sqrt,
    "rsqrt": lambda x: 1 / x.sqrt(),
    "cbrt": lambda x: (abs(x) ** (ONE / 3)).copy_sign(x),
    "powf": lambda x, y: (+x) ** y,
    "exp": Decimal.exp,
    "exp2": lambda x: 2**x,
    "expm1": expm1,
    "log": Decimal.ln,
    "log2": lambda x: x.ln() / Decimal(2).ln(),
    "log10": Decimal.log10,
    "log1p": log1p,
    "erf": erf,
    "erfc": erfc,
    "sin": sin,
    "cos": lambda x: sin(x, 1),
    "tan": lambda x: sin(x) / sin(x, 1),
    "asin": lambda x: 2 * atan(x / (1 + (1 - x * x).sqrt())),
    "acos": lambda x: pi() if x == -1 else 2 * atan(((1 - x) / (1 + x)).sqrt()),
    "atan": atan,
    "atan2": atan2,
    "sinh": sinh,
    "cosh": lambda x: (x.exp() + (-x).exp()) / 2,
    "tanh": tanh,
    "asinh": lambda x: log1p(abs(x) + x * x / (1 + (1 + x * x).sqrt())).copy_sign(x),
    "acosh": lambda x: log1p(x - 1 + (x - 1).sqrt() * (x + 1).sqrt()),
    "atanh": lambda x: (log1p(x) - log1p(-x)) / 2,
}
