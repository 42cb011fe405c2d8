"""Rates, the ledger and budgets. Money is Decimal, is never rounded before display, and unknown is never zero."""
