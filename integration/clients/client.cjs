// @ts-check
// Calls one tool with the TypeScript SDK's client, and prints what it saw as JSON.
// Arguments: the tool, and a URL or a command. NODE_PATH must lead to the SDK.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");
const { CallToolResultSchema, ElicitRequestSchema } = require("@modelcontextprotocol/sdk/types.js");

/**
 * @param {string[]} argv
 * @returns {Promise<void>}
 */
async function main([tool, target, ...args]) {
  const client = new Client({ name: "client", version: "1.0.0" }, { capabilities: { elicitation: {} } });
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: { sure: true } }));
  await client.connect(
    args.length > 0 ? new StdioClientTransport({ command: target, args }) : new StreamableHTTPClientTransport(new URL(target)),
  );
  let page = await client.listTools();
  let tools = page.tools.length;
  while (page.nextCursor) {
    page = await client.listTools({ cursor: page.nextCursor });
    tools += page.tools.length;
  }

  // This form follows a task where the tool has one.
  let text = "";
  for await (const message of client.experimental.tasks.callToolStream({ name: tool, arguments: tool === "export" ? {} : { id: 1 } })) {
    if (message.type === "error") {
      throw message.error;
    }
    if (message.type === "result") {
      text = CallToolResultSchema.parse(message.result).content.map((item) => (item.type === "text" ? item.text : "")).join("");
    }
  }
  const { resources } = await client.listResources();
  const { contents } = await client.readResource({ uri: resources[0].uri });
  console.log(JSON.stringify({ tools, text, uri: contents[0].uri }));
  await client.close();
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error);
  process.exit(1);
});
