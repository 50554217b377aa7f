// A chat route as the Vercel AI SDK's guide writes one, served by Node's own HTTP server.
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { openai } from "@ai-sdk/openai";
import {
  convertToModelMessages,
  createUIMessageStreamResponse,
  isStepCount,
  jsonSchema,
  streamText,
  tool,
  toUIMessageStream,
  validateUIMessages,
} from "ai";

const shopTool = (name) =>
  tool({
    inputSchema: jsonSchema({ type: "object", properties: { id: { type: "number" } } }),
    execute: async (args) => {
      const url = `${process.env.AGENT_EVAL_TOOLS_URL}/tools/${name}`;
      return (await fetch(url, { method: "POST", body: JSON.stringify(args) })).json();
    },
  });

async function POST({ messages }) {
  const result = streamText({
    model: openai("gpt-5"),
    messages: await convertToModelMessages(await validateUIMessages({ messages })),
    tools: { look: shopTool("look"), refund: shopTool("refund") },
    toolApproval: { refund: "user-approval" },
    experimental_toolApprovalSecret: "made-up",
    stopWhen: isStepCount(5),
  });
  return createUIMessageStreamResponse({ stream: toUIMessageStream({ stream: result.stream }) });
}

createServer(async (request, response) => {
  const answer = await POST(await json(request));
  response.writeHead(answer.status, Object.fromEntries(answer.headers));
  Readable.fromWeb(answer.body).pipe(response);
}).listen(process.env.PORT, "127.0.0.1");
