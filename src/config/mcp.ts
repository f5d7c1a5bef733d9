import { z } from 'zod';
import { parseDuration } from '../expression/index.js';
import { limits } from '../limits.js';
import { positiveDuration } from '../plan/schema-fields.js';
import { markdown, text } from './fields.js';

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
    command: text
      .optional()
      .describe(
        "A program that speaks MCP over stdio. It starts in the project's root, and ends with the worker, as do " +
          'its children.',
      ),
    args: z.array(scalar).optional().describe('Its arguments.'),
    env: values.optional().meta({
      title: 'mapping',
      description:
        'Its variables, beside [the few that every command gets](../concepts/containment.md#commands). A ' +
        'value is text, or `{env: NAME}` for a variable of the worker.',
    }),
    url: url.optional().describe('In place of `command`: a streamable HTTP server. `http.allow_hosts` does not apply.'),
    headers: values
      .optional()
      .meta({ title: 'mapping', description: 'Headers for `url`, with values as under `env`.' }),
    start_timeout: positiveDuration.optional().meta({
      title: 'duration',
      description: 'How long a command, a starting worker or a call waits for the server. Default: `5s`. At most `2m`.',
    }),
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

export const aboutMcp = {
  description: 'MCP servers whose tools plans may call, by name.',
  details: markdown(
    "A server's tools join the catalog under its name, as in `files.read_text_file`. A name that other tools use,",
    "such as `git`, is refused. In a tool's name, anything but ASCII letters, digits, `_`, `-` and `.` becomes `_`,",
    'with a suffix if two would clash. The tools are listed at each start or connection. The 2025 handshake is',
    'tried first, then the 2026 protocol. A schema that does not compile is left for the server to enforce.',
    '',
    'A tool with `readOnlyHint` is a `read`, one with `idempotentHint` is `idempotent`, and any other is a `write`.',
    'To [the guard](../concepts/guard.md), its output is outside text and it has no targets, unless the',
    "[policy](#policy) says otherwise. Only the step's `timeout` bounds a call. A timeout or an abort sends the",
    'server a cancellation.',
    '',
    "The step's output depends on the result:",
    '',
    '- Text alone: its blocks, joined by newlines.',
    '- Images, audio, resource links or blobs: `{text, attachments}`, with each block as it was sent.',
    '- Structured content: that content. An object gains `_attachments` for any that it does not hold. Another',
    'value has no place for them, and the log says so.',
    '- An integer past 2^53 becomes text that holds its digits, whatever the output schema says. An argument that',
    'must be a number refuses such text.',
    '',
    'When things go wrong:',
    '',
    '- A result with `isError` fails the attempt, and a 403 fails the step as `denied`.',
    '- A server that does not start is tried again in the background, and the worker carries on. A plan that names',
    'its tools is refused as `unknown_tool`, with the cause and the end of its stderr.',
    '- One that cannot be reached, or answers 429, is retried even for a write. `Retry-After` is obeyed.',
    '- One that dies during a call gives a `connection_error`, which leaves a write in doubt. The next call starts',
    'it again.',
  ),
};
