// The loop of agent.py on the AWS SDK for JavaScript, which speaks HTTP/2.
import { readFileSync } from "node:fs";
import { BedrockRuntimeClient, ConverseCommand, ConverseStreamCommand } from "@aws-sdk/client-bedrock-runtime";

const client = new BedrockRuntimeClient({ maxAttempts: 1 });
const schema = { type: "object", properties: { order_id: { type: "string" } }, required: ["order_id"] };
const toolSpec = { name: "cancel_order", description: "Cancel an order.", inputSchema: { json: schema } };

async function ask(messages, stream) {
  const request = {
    modelId: "us.anthropic.claude-x-v1:0",
    system: [{ text: "You cancel orders." }],
    messages,
    toolConfig: { tools: [{ toolSpec }] },
  };
  if (!stream) {
    const answer = await client.send(new ConverseCommand(request));
    return { content: answer.output.message.content, stop: answer.stopReason };
  }
  let text = "";
  let stop = null;
  const uses = [];
  for await (const event of (await client.send(new ConverseStreamCommand(request))).stream) {
    if (event.contentBlockStart) uses.push({ ...event.contentBlockStart.start.toolUse, input: "" });
    const delta = event.contentBlockDelta?.delta;
    text += delta?.text ?? "";
    if (delta?.toolUse) uses.at(-1).input += delta.toolUse.input;
    stop = event.messageStop?.stopReason ?? stop;
  }
  const calls = uses.map((use) => ({ toolUse: { ...use, input: JSON.parse(use.input) } }));
  return { content: [...(text ? [{ text }] : []), ...calls], stop };
}

async function runTool({ toolUseId, name, input }) {
  const response = await fetch(`${process.env.AGENT_EVAL_TOOLS_URL}/tools/${name}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(input),
  });
  return { toolResult: { toolUseId, content: [{ json: await response.json() }] } };
}

async function converse(text, stream) {
  const messages = [{ role: "user", content: [{ text }] }];
  for (let round = 0; round < 5; round++) {
    const { content, stop } = await ask(messages, stream);
    if (stop === "end_turn") return { output: content.map((block) => block.text ?? "").join("") };
    if (stop !== "tool_use") return { error: `stopped: ${stop}` };
    const results = [];
    for (const block of content.filter((each) => each.toolUse)) results.push(await runTool(block.toolUse));
    messages.push({ role: "assistant", content }, { role: "user", content: results });
  }
  return { error: "too many rounds" };
}

const text = readFileSync(0, "utf8");
const outcomes = [];
for (const digit of process.argv[2]) {
  outcomes.push(await converse(text, digit === "1").catch((error) => ({ error: `${error.name}: ${error.message}` })));
}
if (outcomes.length > 1) {
  console.log(JSON.stringify(outcomes));
} else if (outcomes[0].error) {
  console.error(outcomes[0].error);
  process.exitCode = 1;
} else {
  console.log(outcomes[0].output);
}
