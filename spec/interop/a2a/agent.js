// @ts-check
// An agent on the official SDK. It serves the binding named by its argument,
// prints its URL, and stops when standard input ends.
import { randomUUID } from "node:crypto";
import express from "express";
import { AgentCard, Message, Task } from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { UserBuilder, agentCardHandler, jsonRpcHandler, restHandler } from "@a2a-js/sdk/server/express";

/** @type {import("@a2a-js/sdk/server").AgentExecutor} */
const executor = {
  async execute({ userMessage, taskId, contextId }, bus) {
    const asked = String(userMessage.parts[0].content?.value);
    const parts = [{ text: asked.toUpperCase() }];
    const state = asked === "fail" ? "TASK_STATE_FAILED" : "TASK_STATE_COMPLETED";
    bus.publish(
      asked.startsWith("message")
        ? AgentEvent.message(Message.fromJSON({ messageId: randomUUID(), contextId, role: "ROLE_AGENT", parts }))
        : AgentEvent.task(Task.fromJSON({ id: taskId, contextId, status: { state }, artifacts: [{ artifactId: "a", parts }] })),
    );
    bus.finished();
  },
  async cancelTask() {},
};

const binding = process.argv[2];
const app = express();
const server = app.listen(0, "127.0.0.1", () => {
  const url = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
  const card = AgentCard.fromJSON({
    name: "Shouter",
    description: "Repeats in capitals.",
    version: "1.0.0",
    capabilities: {},
    skills: [{ id: "shout", name: "Shout", description: "Capitals.", tags: ["loud"] }],
    supportedInterfaces: [{ url: `${url}/a2a`, protocolBinding: binding, protocolVersion: "1.0" }],
  });
  const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor);
  const serve = binding === "JSONRPC" ? jsonRpcHandler : restHandler;
  app.use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }));
  app.use("/a2a", serve({ requestHandler, userBuilder: UserBuilder.noAuthentication }));
  console.log(url);
});
process.stdin.resume().on("end", () => process.exit());
