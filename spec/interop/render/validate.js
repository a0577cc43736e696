// Reads a list of specs, and writes what @json-render/core finds wrong with each.
import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { isNonEmptySpec, resolveElementProps, validateSpec } from "@json-render/core";

/** @param {import("@json-render/core").Spec} spec @returns {string[]} */
function faults(spec) {
  const found = validateSpec(spec, { checkOrphans: true }).issues.map((issue) => issue.code);
  if (!isNonEmptySpec(spec)) found.push("empty");
  for (const { props } of Object.values(spec.elements)) {
    if (!isDeepStrictEqual(resolveElementProps(props, { stateModel: {} }), props)) found.push("expression");
  }
  return found;
}

console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(faults)));
