import { z } from 'zod';
import { parseDuration } from '../expression/index.js';
import { limits } from '../limits.js';
import { positiveDuration } from '../plan/schema-fields.js';
import { text } from './fields.js';

/** Each value is text, or names a variable of the worker's environment. */
export type McpValues = Record<string, string | { env: string }>;

export interface McpCommand {
  command: string;
  args: string[];
  env: McpValues;
}

export interface McpEndpoint {
  url: string;
  headers: McpValues;
}

export type McpServerConfig = { name: string; startTimeoutMs: number } & (McpCommand | McpEndpoint);

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const values = z.record(z.string(), z.union([scalar, z.strictObject({ env: text })]));

const url = z.string().refine((given) => /^https?:\/\/[^\s@/]+(\/\S*)?$/.test(given) && URL.canParse(given), {
  error: 'must be an http or https URL without credentials, such as http://localhost:9000/mcp',
});

const server = z
  .strictObject({
    command: text.optional(),
    args: z.array(scalar).optional(),
    env: values.optional(),
    url: url.optional(),
    headers: values.optional(),
    start_timeout: positiveDuration.optional(),
  })
  .transform(({ command, args, env, url, headers, start_timeout }, ctx) => {
    const asked = start_timeout === undefined ? undefined : parseDuration(start_timeout);
    const startTimeoutMs = Math.min(asked ?? limits.mcp.startMs, limits.mcp.longestStartMs);
    if (command && !url && !headers) return { startTimeoutMs, command, args: args ?? [], env: env ?? {} };
    if (url && !command && !args && !env) return { startTimeoutMs, url, headers: headers ?? {} };
    ctx.addIssue({
      code: 'custom',
      message: 'A server takes "command" with "args" and "env", or "url" with "headers".',
    });
    return z.NEVER;
  });

export const mcpSchema = z.record(z.string(), server).transform((servers, ctx): McpServerConfig[] =>
  Object.entries(servers).map(([name, settings]) => {
    const message = 'The name of a server may hold only letters, digits, "_" and "-".';
    if (!/^[\w-]+$/.test(name)) ctx.addIssue({ code: 'custom', path: [name], message });
    return { name, ...settings };
  }),
);
