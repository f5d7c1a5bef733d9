/** Turns what an MCP server lists into tools, and its results into outputs. */
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { schemaFault } from '../../plan/index.js';
import { type Effect, isJsonObject, type JsonObject } from '../../protocol.js';
import { type Tool, ToolError } from '../tool.js';

type Call = (name: string, args: JsonObject, signal: AbortSignal) => Promise<unknown>;

/** A schema that cannot be checked here is left for the server to enforce. */
const usableSchema = z
  .custom<JsonObject>((schema) => isJsonObject(schema) && !('_def' in schema) && schemaFault(schema) === null)
  .optional()
  .catch(undefined);

const hint = z.boolean().catch(false);

const listedTool = z.object({
  name: z.string().min(1),
  description: z.string().catch(''),
  inputSchema: usableSchema,
  outputSchema: usableSchema,
  annotations: z.object({ readOnlyHint: hint, idempotentHint: hint }).optional().catch(undefined),
});

type ListedTool = z.output<typeof listedTool>;

const textBlock = z.union([
  z.object({ text: z.string() }),
  z.object({ resource: z.object({ text: z.string() }) }).transform(({ resource }) => resource),
]);

const callResult = z.object({
  content: z.array(z.unknown()).catch([]),
  structuredContent: z.unknown().optional(),
  isError: z.unknown().optional(),
});

export function toolsOf(server: string, listing: unknown[], call: Call): Tool[] {
  const listed = new Map(
    listing.flatMap((entry) => listedTool.safeParse(entry).data ?? []).map((tool) => [tool.name, tool]),
  );
  const plainNames = [...listed.keys()].map(plain);
  return [...listed.values()].map((tool): Tool<JsonObject> => {
    const name = `${server}.${nameOf(tool.name, plainNames)}`;
    return {
      name,
      description: tool.description,
      effect: effectOf(tool),
      input: { ...tool.inputSchema, type: 'object' },
      output: tool.outputSchema,
      run: async (args, { signal }) => outputOf(name, await call(tool.name, args, signal)),
    };
  });
}

function plain(name: string): string {
  return name.replace(/[^\w.-]/gu, '_');
}

/** Names that would clash get a suffix that does not depend on the order of the list. */
function nameOf(name: string, plainNames: string[]): string {
  const wanted = plain(name);
  if (wanted === name || plainNames.indexOf(wanted) === plainNames.lastIndexOf(wanted)) return wanted;
  return `${wanted}_${createHash('sha256').update(name).digest('hex').slice(0, 8)}`;
}

function effectOf({ annotations }: ListedTool): Effect {
  if (annotations?.readOnlyHint) return 'read';
  return annotations?.idempotentHint ? 'idempotent' : 'write';
}

function outputOf(tool: string, result: unknown): unknown {
  const { content, structuredContent, isError } = callResult.parse(result);
  const text = content.flatMap((block) => textBlock.safeParse(block).data?.text ?? []).join('\n');
  if (!isError) return structuredContent ?? text;
  const detail = structuredContent ? `: ${JSON.stringify(structuredContent)}` : ', and gave no reason.';
  throw new ToolError(text || `${tool} failed${detail}`);
}
