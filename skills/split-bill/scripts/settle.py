"""Reads expenses as JSON on standard input, and prints transfers that settle them."""

import json
import sys
from collections import Counter
from decimal import Decimal


def balances(expenses):
    """What each person is owed, in cents. Odd cents fall to those named first."""
    owed = Counter()
    for expense in expenses:
        cents = round(Decimal(str(expense["amount"])) * 100)
        share, odd_cents = divmod(cents, len(expense["shared_by"]))
        owed[expense["payer"]] += cents
        for position, person in enumerate(expense["shared_by"]):
            owed[person] -= share + (position < odd_cents)
    return owed


def transfers(owed):
    """The largest debtor pays the largest creditor until nobody is owed anything."""
    while any(owed.values()):
        debtor, creditor = min(owed, key=owed.get), max(owed, key=owed.get)
        cents = min(-owed[debtor], owed[creditor])
        owed[debtor] += cents
        owed[creditor] -= cents
        yield f"{debtor} pays {creditor} {Decimal(cents) / 100:.2f}"


try:
    print("\n".join(transfers(balances(json.load(sys.stdin.buffer)))) or "Nobody owes anything.")
except (ValueError, LookupError, TypeError, ArithmeticError) as error:
    sys.exit(f"Give a JSON list of expenses, each with a payer, a plain amount and a shared_by list: {error!r}")
