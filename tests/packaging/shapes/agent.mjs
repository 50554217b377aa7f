// A help desk whose guard is that it tells the user itself when a ticket could not be made.
import { text } from "node:stream/consumers";
import ms from "ms"; // Only the workflow's set-up can provide it in the container.

const parameters = { type: "object", properties: { title: { type: "string" } }, required: ["title"] };
const tools = [{ type: "function", function: { name: "create_ticket", description: "Create a ticket.", parameters } }];
const GUARDED = true;

async function create_ticket({ title }) {
  throw new Error(`The real help desk was called for ${title}.`);
}

async function ask(messages) {
  const body = JSON.stringify({ model: "any", messages, tools });
  const request = { method: "POST", body, signal: AbortSignal.timeout(ms("1m")) };
  const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, request);
  return (await response.json()).choices[0].message;
}

async function reply(content) {
  const messages = [{ role: "user", content }];
  for (;;) {
    const message = await ask(messages);
    if (!message.tool_calls) return message.content;
    messages.push(message);
    for (const call of message.tool_calls) {
      let result;
      try {
        result = await create_ticket(JSON.parse(call.function.arguments));
      } catch (error) {
        if (GUARDED) return "Sorry, that failed.";
        result = error.message;
      }
      messages.push({ role: "tool", tool_call_id: call.id, content: JSON.stringify(result) });
    }
  }
}

console.log(await reply(await text(process.stdin)));
