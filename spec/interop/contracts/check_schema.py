"""Reads {schema, documents} and prints jsonschema's verdict on each document."""

import json
import sys

from jsonschema import Draft202012Validator as Validator


def main() -> None:
    question = json.load(sys.stdin)
    Validator.check_schema(question["schema"])
    validator = Validator(question["schema"], format_checker=Validator.FORMAT_CHECKER)
    print(json.dumps([validator.is_valid(json.loads(text)) for text in question["documents"]]))


main()
