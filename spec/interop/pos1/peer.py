"""Verifies the given tokens with Positif, and has it mint the next hop of each."""

import json
import sys
from typing import Any

from positif.core import handoff


def answer(token: str) -> dict[str, Any] | None:
    seen = handoff.verify_handoff_token(token)
    if seen is None:
        return None
    onward = handoff.sign_child_handoff_token(
        trace_id=seen.trace_id,
        parent_depth=seen.depth,
        child_path=[*seen.path, "théirs"],
        taint_floor=seen.taint_floor,
    )
    return {"id": seen.trace_id, "depth": seen.depth, "path": seen.path, "provenance": seen.taint_floor, "onward": onward}


json.dump([answer(token) for token in json.load(sys.stdin)], sys.stdout)
