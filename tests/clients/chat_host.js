/**
 * A chat window, made of the official MCP client and the official MCP Apps bridge.
 * The test supplies `relay`, which gives a message to `elbowroom mcp` and returns its reply.
 */

import { Client } from "@modelcontextprotocol/client";
import {
  AppBridge,
  getToolUiResourceUri,
  PostMessageTransport,
  RESOURCE_MIME_TYPE,
} from "@modelcontextprotocol/ext-apps/app-bridge";

const INFO = { name: "test-host", version: "1" };

// The extension's policy for an app that names no domain.
const POLICY =
  "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; " +
  "img-src 'self' data:; media-src 'self' data:; connect-src 'none'";

const client = new Client(INFO, {
  capabilities: { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: [RESOURCE_MIME_TYPE] } } },
});

const transport = {
  async start() {},
  async close() {},
  async send(message) {
    if (window.chat.refusal) {
      throw new Error(window.chat.refusal);
    }
    const reply = await window.relay(JSON.stringify(message));
    if (reply) {
      transport.onmessage(JSON.parse(reply));
    }
  },
};

window.chat = {
  client,
  /** Every method that the app has sent to the host. */
  heard: [],
  /** While this is set, every request to the server fails with it. */
  refusal: "",

  connect: () => client.connect(transport),

  /** Shows the tool's app in a sandbox, and gives it the arguments. The tool has not run yet. */
  async propose(name, values, hostContext) {
    const { tools } = await client.listTools();
    const uri = getToolUiResourceUri(tools.find((tool) => tool.name === name));
    const [{ text }] = (await client.readResource({ uri })).contents;

    const frame = document.createElement("iframe");
    frame.sandbox = "allow-scripts";
    frame.style = "display: block; width: 100%; border: 0";
    document.body.replaceChildren(frame);

    const bridge = new AppBridge(client, INFO, { serverTools: {} }, { hostContext });
    bridge.onsizechange = ({ height }) => {
      frame.style.height = `${height}px`;
    };
    bridge.onrequestdisplaymode = async ({ mode }) => {
      frame.style.minHeight = mode === "fullscreen" ? "100vh" : "";
      return { mode };
    };
    const initialized = new Promise((resolve) => {
      bridge.oninitialized = resolve;
    });
    // Some hosts tell an app of its own calls too.
    addEventListener("message", ({ data }) => {
      if (this.echoes && data.method === "tools/call") {
        bridge.sendToolInput({ arguments: data.params.arguments });
      }
    });
    await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
    frame.srcdoc = text.replace("<head>", `<head><meta http-equiv="Content-Security-Policy" content="${POLICY}">`);
    await initialized;
    await bridge.sendToolInput({ arguments: values });
    Object.assign(this, { bridge, proposed: { name, arguments: values } });
  },

  /** Runs the proposed tool, gives its result to the app, and returns it. */
  async run() {
    const result = await client.callTool(this.proposed);
    await this.bridge.sendToolResult(result);
    return result;
  },
};

addEventListener("message", ({ data }) => data.method && window.chat.heard.push(data.method));
