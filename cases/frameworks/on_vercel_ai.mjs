// A shop assistant on the Vercel AI SDK, with a chat loop for the terminal.
import { createInterface } from "node:readline/promises";
import { openai } from "@ai-sdk/openai";
import { ToolLoopAgent, tool } from "ai";
import { z } from "zod";

const orders = { 1: { status: "unpaid", amount: 20 }, 2: { status: "paid", amount: 35 } };

const agent = new ToolLoopAgent({
  model: openai("gpt-5"),
  instructions: "You help a shop's customers with their orders. Ask before you refund.",
  tools: {
    get_order: tool({
      description: "Look an order up.",
      inputSchema: z.object({ order_id: z.int() }),
      execute: async ({ order_id }) => orders[order_id],
    }),
    cancel_order: tool({
      description: "Cancel an unpaid order.",
      inputSchema: z.object({ order_id: z.int() }),
      execute: async ({ order_id }) => {
        if (orders[order_id].status !== "unpaid") throw new Error("Only an unpaid order can be cancelled.");
        orders[order_id].status = "cancelled";
        return { status: "cancelled" };
      },
    }),
    refund_order: tool({
      description: "Refund a paid order, once the customer has agreed to the amount.",
      inputSchema: z.object({ order_id: z.int(), amount: z.number() }),
      execute: async ({ order_id, amount }) => {
        orders[order_id].status = "refunded";
        return { refunded: amount };
      },
    }),
  },
});

const terminal = createInterface({ input: process.stdin, output: process.stdout });
const messages = [];
try {
  for (;;) {
    messages.push({ role: "user", content: await terminal.question("You: ") });
    const result = await agent.generate({ messages });
    messages.push(...result.responseMessages);
    console.log(result.text);
  }
} catch (error) {
  console.error(error);
  console.log("Something went wrong. Please try again later.");
  process.exit(1);
}
