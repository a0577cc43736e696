// Calls sbd with an official TypeScript client, and prints the results.
import { readFileSync } from "node:fs";

/** @type {{major: number, url: string, key: string, command: string[]}} */
const { major, url, key, command } = JSON.parse(readFileSync(0, "utf8"));
const modules = major === 1
  ? ["sdk/client/index.js", "sdk/client/streamableHttp.js", "sdk/client/stdio.js"]
  : ["client", "client/stdio"];
const { Client, StreamableHTTPClientTransport, StdioClientTransport } =
  Object.assign({}, ...await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`))));

const results = [];
for (const transport of [
  new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { "X-API-Key": key } } }),
  new StdioClientTransport({ command: command[0], args: command.slice(1) }),
]) {
  const client = new Client({ name: "interop", version: "1" }, major === 1 ? {} : { versionNegotiation: { mode: "auto" } });
  await client.connect(transport);
  await client.listTools();
  for (const target of ["echo", "closed"]) {
    results.push((await client.callTool({ name: "dispatch", arguments: { target, payload: "héllo" } })).structuredContent);
  }
  await client.close();
}
console.log(JSON.stringify(results));
