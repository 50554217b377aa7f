// An agent whose model and tools are at hosts that no variable changes.
import { text } from "node:stream/consumers";

const methods = { get_order: "GET", delete_order: "DELETE" };
const parameters = { type: "object", properties: { id: { type: "string" } } };
const tools = Object.keys(methods).map((name) => ({ type: "function", function: { name, parameters } }));
const stream = Boolean(process.env.STREAM);

async function ask(messages) {
  const body = JSON.stringify({ model: "small", messages, tools, stream });
  const response = await fetch("https://llm.vendor.test/api/v3/chat/completions", { method: "POST", body });
  if (!stream) return (await response.json()).choices[0].message;
  const message = { role: "assistant", content: "" };
  for (const [, data] of (await response.text()).matchAll(/^data: (\{.*)$/gm)) {
    const delta = JSON.parse(data).choices[0]?.delta ?? {};
    message.content += delta.content ?? "";
    for (const { index, ...piece } of delta.tool_calls ?? []) {
      message.tool_calls ??= [];
      if (piece.id) message.tool_calls[index] = piece;
      else message.tool_calls[index].function.arguments += piece.function.arguments;
    }
  }
  return message;
}

const messages = [{ role: "user", content: await text(process.stdin) }];
let message;
while ((message = await ask(messages)).tool_calls) {
  messages.push(message);
  for (const { id, function: call } of message.tool_calls) {
    const url = `https://api.shop.test/orders/${JSON.parse(call.arguments).id}`;
    const response = await fetch(url, { method: methods[call.name] });
    messages.push({ role: "tool", tool_call_id: id, content: await response.text() });
  }
}
console.log(message.content);
