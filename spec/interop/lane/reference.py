"""Holds the packet on standard input to the policy in the named file, with the Python reference. A refusal raises."""

import json
import sys
from pathlib import Path

import sovereignty as ref

policy = ref.SovereigntyPolicy.from_dict(json.loads(Path(sys.argv[1]).read_text()))
packet = policy.validate_packet(ref.validate_packet_dict(json.load(sys.stdin)))
print(packet.exposure.trust_model, packet.exposure.classification)
