"""Verifies a signed call and its receipts with PyJWT, and each payload against its published schema."""

import hashlib
import json
import sys
from pathlib import Path
from typing import Any

import jsonschema
import jwt

SCHEMAS = Path(__file__).resolve().parents[3] / "schemas"


def verify_all(given: dict[str, Any]) -> list[str]:
    ids: list[str] = []

    def verify(token: str, jwk: dict[str, str], kind: str, audience: str | None = None) -> dict[str, Any]:
        claims = jwt.decode(token, jwt.PyJWK(jwk), algorithms=["EdDSA"], audience=audience)
        assert jwt.get_unverified_header(token)["typ"] == f"mandate-{kind}+jwt"
        jsonschema.validate(claims, json.loads((SCHEMAS / f"mandate-{kind}.schema.json").read_text("utf-8")))
        ids.append(hashlib.sha256(token.rpartition(".")[0].encode()).hexdigest())
        return claims

    *links, call = given["call"].split("~")
    signer = given["root"]
    for link in links:
        signer = verify(link, signer, "link", given["audience"])["cnf"]["jwk"]
    assert verify(call, signer, "call", given["audience"])["par_hash"] == ids[-2]
    verify(given["approval"], given["root"], "approval")
    verify(given["revocation"], given["root"], "revocation")
    for receipt in given["receipts"]:
        verify(receipt, given["gate"], "receipt")
    return ids


try:
    print(json.dumps({"ids": verify_all(json.load(sys.stdin))}))
except jwt.PyJWTError as error:
    print(json.dumps({"error": str(error)}))
