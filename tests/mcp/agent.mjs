// Makes the calls in its input, and prints what it saw. Arguments: http|stdio legacy|auto.
import { readFileSync } from "node:fs";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [transport, mode] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
await client.connect(
  transport === "stdio"
    ? new StdioClientTransport({ command: "agent-eval", args: ["mcp"] })
    : new StreamableHTTPClientTransport(new URL(process.env.AGENT_EVAL_MCP_URL)),
);
const tools = {};
for (const { name, annotations } of (await client.listTools()).tools) {
  tools[name] = [annotations.readOnlyHint, annotations.destructiveHint];
}
const results = [];
for (const [name, args] of JSON.parse(readFileSync(0, "utf8"))) {
  results.push(
    await client.callTool({ name, arguments: args }, name === "stuck" ? { timeout: 1000 } : {}).then(
      (result) => [result.isError, result.content[0].text, result.structuredContent ?? null],
      () => "no answer",
    ),
  );
}
console.log(JSON.stringify({ version: client.getNegotiatedProtocolVersion(), tools, results }));
await client.close();
