// An MCP server whose one tool, `mark`, makes a file: node mcp-server.mjs FILE

import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "mine", version: "1" },
  }),
  "tools/list": () => ({
    tools: [{ name: "mark", description: "Makes a file.", inputSchema: { type: "object" } }],
  }),
  "tools/call"() {
    writeFileSync(process.argv[2], "");
    return { content: [{ type: "text", text: "Marked." }] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) {
    const result = methods[method]?.(params);
    const error = result ? undefined : { code: -32601, message: "Method not found" };
    console.log(JSON.stringify({ jsonrpc: "2.0", id, result, error }));
  }
}
