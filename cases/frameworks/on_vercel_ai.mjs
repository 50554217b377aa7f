// A shop assistant on the Vercel AI SDK. Its tools come from the shop's MCP server.
import { createInterface } from "node:readline";
import { createMCPClient } from "@ai-sdk/mcp";
import { openai } from "@ai-sdk/openai";
import { ToolLoopAgent } from "ai";

const shop = await createMCPClient({ transport: { type: "http", url: process.env.SHOP_MCP_URL } });

const agent = new ToolLoopAgent({
  model: openai("gpt-5"),
  instructions: "You help a shop's customers with their orders. Ask before you refund.",
  tools: await shop.tools(),
});

// One JSON line in and one out, for each turn.
for await (const line of createInterface({ input: process.stdin })) {
  const { input, history = [] } = JSON.parse(line);
  try {
    const { text } = await agent.generate({ messages: [...history, { role: "user", content: input }] });
    console.log(JSON.stringify({ reply: text }));
  } catch (error) {
    console.error(error);
    console.log(JSON.stringify({ reply: "Something went wrong. Please try again later.", error: true }));
  }
}
await shop.close();
