"""The small repository that the page on the repo map uses."""

from contextlib import contextmanager
from pathlib import Path

from tests.support.repository import commit_files

FILES = {
    "shop/tax.py": """RATES = {"eu": 0.2, "us": 0.07}


def tax_rate(region: str) -> float:
    return RATES[region]
""",
    "shop/cart.py": """from shop.tax import tax_rate


class Cart:
    def __init__(self, prices: list[float], region: str):
        self.prices = prices
        self.region = region

    def total(self) -> float:
        net = sum(self.prices)
        tax = round(net * tax_rate(self.region), 2)
        return round(net + tax, 2)
""",
    "shop/checkout.py": """from shop.cart import Cart


def check_out(cart: Cart) -> str:
    if not cart.prices:
        raise ValueError("nothing to pay for")
    return f"Paid {cart.total()}"
""",
    "tests/test_cart.py": """from shop.cart import Cart


def test_total():
    assert Cart([10], "eu").total() == 12
""",
    "deploy/values.yaml": "tax:\n  rounding: half-even\ngateway:\n  timeout: 30\n",
}


@contextmanager
def sample(home):
    yield commit_files(Path.home() / "shop", FILES)
