// Reads {schema, documents} and prints Ajv's verdict on each document.
import { readFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

/** @type {{schema: object, documents: string[]}} */
const { schema, documents } = JSON.parse(readFileSync(0, "utf8"));
const validate = addFormats(new Ajv({ strict: true })).compile(schema);
console.log(JSON.stringify(documents.map((text) => validate(JSON.parse(text)))));
