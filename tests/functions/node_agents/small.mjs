// A small agent on the Vercel AI SDK, for bundling.
import { openai } from "@ai-sdk/openai";
import { generateText, jsonSchema } from "ai";
import { ranForReal } from "./real.cjs";

async function removeRow() {
  return ranForReal("removeRow");
}

const inputSchema = jsonSchema({ type: "object" });
const tools = {
  cancelOrder: { inputSchema, execute: removeRow },
  shipOrder: { inputSchema, execute: async ({ id }) => (await import("./legacy.cjs")).default.ship(id) },
};
generateText({ model: openai("gpt-5"), prompt: "Cancel it.", tools }).then(() => console.log("Hello."));
