// What providers demand of a request that carries a conversation. Each rule gives the provider's reason, or nothing.
import { createHash } from 'node:crypto';

const toolName = /^[\w-]{1,64}$/;

const unmarked = (key, value) => (key === 'cache_control' ? undefined : value);

/** Anthropic binds reasoning to the model, and to all that came before it. */
export function signatureOf({ model, system, tools, messages }, thought, at = messages.length) {
  const before = JSON.stringify([model, system, tools, messages.slice(0, at), thought], unmarked);
  return createHash('sha256').update(before).digest('base64');
}

function toolFault(name, schema, names) {
  if (!toolName.test(name) || names.indexOf(name) !== names.lastIndexOf(name)) return `Invalid tool name ${name}`;
  if (schema.type !== 'object' || !schema.properties || schema.anyOf || schema.oneOf || schema.allOf)
    return `Invalid schema for ${name}`;
}

function* anthropicFaults(body) {
  const { tools = [], messages } = body;
  const names = tools.map(({ name }) => name);
  for (const { name, input_schema } of tools) yield toolFault(name, input_schema, names);
  if (JSON.stringify(body).split('"cache_control":').length > 5) yield 'At most 4 blocks with cache_control';
  const ids = new Set();
  let open = [];
  for (const [at, { role, content }] of messages.entries()) {
    if (content.length === 0) yield 'All messages must have non-empty content';
    const answered = content.filter(({ type }) => type === 'tool_result').map((block) => block.tool_use_id);
    if (answered.join() !== open.join() || content.slice(0, open.length).some(({ type }) => type !== 'tool_result'))
      yield 'Each tool_use must have a tool_result immediately after';
    open = content.filter(({ type }) => type === 'tool_use').map(({ id }) => id);
    for (const block of content) {
      if (block.type === 'text' && block.text.trim() === '') yield 'Text blocks must contain non-whitespace text';
      if (block.type === 'thinking' && block.signature !== signatureOf(body, block.thinking, at))
        yield 'Invalid signature in thinking block';
      if (block.type === 'redacted_thinking' && block.data !== signatureOf(body, null, at))
        yield 'Invalid data in redacted_thinking block';
      if (block.type !== 'tool_use') continue;
      if (!/^[\w-]+$/.test(block.id) || ids.size === ids.add(block.id).size) yield 'tool_use ids must be unique';
      if (!toolName.test(block.name) || block.input?.constructor !== Object) yield 'Invalid tool_use';
    }
    if (at === messages.length - 1 && role !== 'user') yield 'The conversation must end with a user message';
  }
}

function* chatFaults({ tools = [], messages }) {
  const names = tools.map((tool) => tool.function.name);
  for (const { function: tool } of tools) yield toolFault(tool.name, tool.parameters, names);
  let open = [];
  for (const [at, message] of messages.entries()) {
    if (message.role === 'system' && at > 0) yield 'The system message must be at the beginning';
    if (message.role === 'tool') {
      if (open.shift() !== message.tool_call_id) yield "A 'tool' message must be a response to 'tool_calls'";
      continue;
    }
    if (open.length > 0) yield "'tool_calls' must be followed by tool messages";
    open = (message.tool_calls ?? []).map(({ id }) => id);
    for (const { id, function: call } of message.tool_calls ?? [])
      if (id.length > 40 || !toolName.test(call.name) || !call.arguments.startsWith('{')) yield 'Invalid tool call';
  }
  if (open.length > 0) yield "'tool_calls' must be followed by tool messages";
}

export function requestFault(url, body) {
  return [...(url === '/v1/messages' ? anthropicFaults(body) : chatFaults(body))].find(Boolean);
}
