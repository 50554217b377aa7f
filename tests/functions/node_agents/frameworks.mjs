// An agent on each of four frameworks. The user's message names the one that answers.
import { createInterface } from "node:readline";
import { openai } from "@ai-sdk/openai";
import { StructuredTool } from "@langchain/core/tools";
import { ChatOpenAI } from "@langchain/openai";
import { Agent as MastraAgent } from "@mastra/core/agent";
import { createTool } from "@mastra/core/tools";
import * as agents from "@openai/agents";
import * as ai from "ai";
import * as langchain from "langchain";
import { z } from "zod";
import { ranForReal } from "./real.cjs";

const description = "Acts on an order.";
const schema = z.object({ id: z.number().max(100) });
const jsonSchema = { type: "object", properties: { id: { type: "number" } }, required: ["id"], additionalProperties: false };
const body = (name) => async () => ranForReal(name);

const vercelExport = ai.tool({ description, inputSchema: schema, execute: body("vercelExport") });
const openaiExport = agents.tool({ name: "openai_export", description, parameters: schema, execute: body("openaiExport") });
const langchainExport = langchain.tool(body("langchainExport"), { name: "langchain_export", description, schema });
const mastraExport = createTool({ id: "exported", description, inputSchema: schema, execute: body("mastraExport") });

class LangChainInline extends StructuredTool {
  name = "langchain_inline";
  description = description;
  schema = schema;
  _call = body("langchain_inline");
}

const answerers = {
  async vercel(prompt) {
    const tools = {
      vercel_helper: ai.tool({ description, inputSchema: schema, execute: body("vercel_helper") }),
      vercel_inline: { description, inputSchema: schema, execute: body("vercel_inline") },
      vercel_export: vercelExport,
      approved: { description, inputSchema: schema, needsApproval: true, execute: body("approved") },
      watched: {
        description,
        inputSchema: schema,
        async *execute({ id }) {
          yield "working";
          yield ranForReal("watched", { doubled: id * 2 });
        },
      },
    };
    const result = await new ai.ToolLoopAgent({ model: openai("gpt-5"), tools }).stream({ prompt });
    return (await result.text) || "May I?";
  },
  async openai(prompt) {
    const tools = [
      agents.tool({ name: "openai_helper", description, parameters: schema, execute: body("openai_helper") }),
      {
        type: "function",
        name: "openai_inline",
        description,
        parameters: jsonSchema,
        strict: true,
        needsApproval: async () => false,
        invoke: body("openai_inline"),
      },
      openaiExport,
    ];
    return (await agents.run(new agents.Agent({ name: "Shop", model: "gpt-5", tools }), prompt)).finalOutput;
  },
  async langchain(prompt) {
    const helper = langchain.tool(body("langchain_helper"), { name: "langchain_helper", description, schema });
    const tools = [helper, new LangChainInline(), langchainExport];
    const agent = langchain.createAgent({ model: new ChatOpenAI({ model: "gpt-4.1" }), tools });
    return (await agent.invoke({ messages: [{ role: "user", content: prompt }] })).messages.at(-1).text;
  },
  async mastra(prompt) {
    const tools = {
      mastra_helper: createTool({ id: "helper", description, inputSchema: schema, execute: body("mastra_helper") }),
      mastra_inline: { description, inputSchema: schema, execute: body("mastra_inline") },
      mastra_export: mastraExport,
    };
    const agent = new MastraAgent({ id: "shop", name: "Shop", instructions: "Help.", model: openai("gpt-5"), tools });
    return (await agent.generate(prompt, { maxSteps: 9 })).text;
  },
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { input } = JSON.parse(line);
  console.log(JSON.stringify({ reply: await answerers[input](input) }));
});
