"""Explain a claim that failed: where it goes wrong, and what would put it right.

`report.diagnosed` adds that to a result, and `slips.plant` does the opposite: it puts a slip in a true chain.
"""
