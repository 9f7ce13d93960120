"""The manual's table of reasons keeps step with the one in the source."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_manual_lists_every_reason_in_order():
    in_source = re.findall(r'^ +REASON\(k\w+, "(\w+)",', (ROOT / "kernels/rules/reason.hpp").read_text(), re.MULTILINE)
    table = (ROOT / "docs/output.md").read_text().split("\n| reason |")[1].split("\n\n")[0]
    assert len(in_source) > 10
    assert re.findall(r"^\| `(\w+)` \|", table, re.MULTILINE) == in_source
