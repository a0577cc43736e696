"""Drives the Python reference. `read` takes our documents; `emit` prints its own."""

import json
import sys
from typing import Callable, TypedDict

import sovereignty as ref


class Document(TypedDict):
    schema: str
    text: str


READERS: dict[str, Callable[[dict[str, object]], object]] = {
    "review-packet": ref.validate_packet_dict,
    "exposure": lambda data: ref.Exposure(**data),
    "side-effect-proposal": ref.validate_side_effect_proposal,
    "packet-telemetry": ref.PacketTelemetry.from_dict,
    "side-effect-review-record": ref.SideEffectReviewRecord.from_dict,
    "policy": ref.SovereigntyPolicy.from_dict,
    "exposure-budget": ref.ExposureBudget.from_dict,
    "guardrail-event": ref.GuardrailEvent.from_dict,
    "lane-health": ref.LaneHealth.from_dict,
}


def read() -> list[str]:
    """Returns the contracts that the reference has a reader for. A refusal raises."""
    documents: list[Document] = json.load(sys.stdin)
    known = [d for d in documents if d["schema"] in READERS]
    for document in known:
        READERS[document["schema"]](json.loads(document["text"]))
    return sorted({d["schema"] for d in known})


def emit() -> list[Document]:
    start, end = "2027-01-02T09:30:00.250000+00:00", "2027-01-02T09:30:02Z"
    boundary = ref.RecordingBoundary(local_input="private incident notes", transport=lambda *_: None)
    boundary.request("POST", "https://api.example.com/v1", "the private incident notes")
    report = boundary.report()
    proposal = ref.SideEffectProposal("fx", "create_issue", "tracker", "track it", {}, {"title": "Zoë"}, "low").to_dict()
    metadata = {"model": "phi4", "api_key": "abc123", "base_url": "http://localhost:11434", "weights": "/home/dana/q4"}
    exposures = [
        ref.Exposure("summary", "caller_attested"),
        ref.Exposure("none", "measured", "report 41"),
        ref.Exposure(report["classification"], "measured", report),
    ]
    status = {"local_lane_status": "failure", "guardrail_status": "not_run", "exposure_status": "unknown", "side_effect_status": "blocked"}
    tokens = {f"{part}_tokens_estimated": 1 for part in ("raw_input", "local_output", "exposed_to_cloud", "kept_local")}
    timing = {"started_at": start, "ended_at": None, "duration_ms": None}
    error = {"error_class": "timeout", "error_message_digest": ref.build_error_digest("late")}
    documents = [
        *(("review-packet", ref.ReviewPacket("p", "l", "a", None, metadata, e, [proposal], True).to_dict()) for e in exposures),
        ("side-effect-proposal", proposal),
        ("measured-exposure-report", report),
        ("measured-exposure-report", ref.build_measured_exposure_report(local_input="", observed_requests=[])),
        ("packet-telemetry", ref.PacketTelemetry("r", "p", "t", "ad", "l", "a", "failure", status, timing, tokens, error=error).to_dict()),
        ("side-effect-review-record", ref.SideEffectReviewRecord("r", "p", "fx", "denied", "human", end, "not_executed").to_dict()),
        ("policy", ref.SovereigntyPolicy("team", {report["verifier_id"]}).to_dict()),
        ("exposure-budget", ref.ExposureBudget("b", "summary", max_raw_cloud_tokens_per_run=0, max_local_latency_ms=2.5).to_dict()),
        ("guardrail-event", ref.GuardrailEvent("e", "team", "pre_local", "passed", start, end, 1750.0, masked_entity_counts={"token": 1}).to_dict()),
        ("lane-health", ref.LaneHealth("l", "cooldown", start, cooldown_until=end).to_dict()),
    ]
    return [{"schema": schema, "text": json.dumps(document)} for schema, document in documents]


print(json.dumps({"read": read, "emit": emit}[sys.argv[1]]()))
