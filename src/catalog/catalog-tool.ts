import { z } from 'zod';
import { ConfigError } from '../config/index.js';
import { makeDiagnostic, type ToolSignature, zodDiagnostics } from '../plan/index.js';
import { type Diagnostic, isJsonObject, type Json, type JsonObject } from '../protocol.js';
import type { ToolContext } from '../tools/tool.js';
import { thrownMessage } from './call-error.js';
import { type Shape, shapeOf } from './tool-schema.js';

/** A tool that has been checked, whichever kind of schema it was written with. */
export type CatalogTool = ToolSignature & {
  description: string;
  /** It needs approval unless the policy trusts it. */
  gatedByDefault: boolean;
  parseArgs(args: JsonObject): Promise<{ ok: true; args: unknown } | { ok: false; message: string }>;
  outputProblem(output: Json): Promise<string | null>;
  run(args: unknown, ctx: ToolContext): Promise<unknown>;
  reconcile?(args: unknown, ctx: ToolContext): Promise<unknown>;
};

/** Tools that are not checked yet, and the module that exported them; null if they were passed in code. */
export interface ToolSource {
  file: string | null;
  tools: readonly unknown[];
  /** For built-in and MCP tools, which the user did not write: all but their reads are gated by default. */
  gatesWrites?: boolean;
  /** For built-in tools, whose schemas the tests compile. Doing so here would slow every command. */
  soundSchemas?: boolean;
}

const method = z.custom<(args: unknown, ctx: ToolContext) => unknown>((value) => typeof value === 'function', {
  error: 'It must be a function of (args, ctx).',
});

const shape = z.unknown().transform((schema, ctx) => {
  try {
    return shapeOf(schema);
  } catch (error) {
    ctx.addIssue({
      code: 'custom',
      message: `This schema cannot be used: ${thrownMessage(error).replace(/\.$/, '')}.`,
    });
    return z.NEVER;
  }
});

const noArguments = { type: 'object', properties: {}, additionalProperties: false };

const toolSchema = z.strictObject({
  name: z.string().regex(/^[\w.-]+$/, 'must hold only letters, digits, "_", "-" and "."'),
  description: z.string().default(''),
  input: shape.prefault(noArguments),
  output: shape.optional(),
  effect: z.enum(['read', 'idempotent', 'write']).default('write'),
  literal: z.array(z.string()).default([]),
  run: method,
  reconcile: method.optional(),
});

const soundShape = z.unknown().transform((schema) => shapeOf(schema, true));
const soundToolSchema = toolSchema.extend({ input: soundShape.prefault(noArguments), output: soundShape.optional() });

type Definition = z.output<typeof toolSchema>;

/** Checks every tool. Throws one ConfigError with all that is wrong, `earlier` problems first. */
export function checkTools(
  sources: readonly ToolSource[],
  earlier: readonly Diagnostic[] = [],
): Map<string, CatalogTool> {
  const tools = new Map<string, CatalogTool>();
  const origins = new Map<string, string>();
  const diagnostics = [...earlier];
  for (const { file, tools: given, gatesWrites = false, soundSchemas } of sources) {
    for (const [index, candidate] of given.entries()) {
      const parsed = (soundSchemas ? soundToolSchema : toolSchema).safeParse(candidate);
      const problems = parsed.success
        ? [...inputProblems(parsed.data), ...duplicateProblems(origins.get(parsed.data.name))]
        : shapeProblems(parsed.error, candidate);
      diagnostics.push(...problems.map((problem) => ({ ...aboutTool(problem, candidate, index), file })));
      if (!parsed.success) continue;
      tools.set(parsed.data.name, catalogTool(parsed.data, candidate, gatesWrites));
      origins.set(parsed.data.name, file ?? 'the tools passed in code');
    }
  }
  if (diagnostics.length > 0) throw new ConfigError(diagnostics);
  return tools;
}

function aboutTool(problem: Diagnostic, candidate: unknown, index: number): Diagnostic {
  const name =
    isJsonObject(candidate) && typeof candidate.name === 'string' ? JSON.stringify(candidate.name) : index + 1;
  const field = problem.path && `, ${problem.path}`;
  return {
    ...problem,
    path: `tools[${index}]${problem.path && `.${problem.path}`}`,
    message: `Tool ${name}${field}: ${problem.message}`,
    hint: problem.hint ?? 'A tool is { name, description, input, effect, run(args, ctx) }.',
  };
}

function shapeProblems(error: z.ZodError, candidate: unknown): Diagnostic[] {
  if (!isJsonObject(candidate)) return [makeDiagnostic('schema', [], 'It must be an object.')];
  return zodDiagnostics(error, candidate, toolSchema);
}

function duplicateProblems(origin: string | undefined): Diagnostic[] {
  if (origin === undefined) return [];
  return [
    makeDiagnostic(
      'duplicate_id',
      'name',
      `A tool in ${origin} has this name already.`,
      'Rename or remove one of them.',
    ),
  ];
}

function inputProblems({ input, literal }: Definition): Diagnostic[] {
  const { type, properties } = input.jsonSchema;
  if (typeof type === 'string' && type !== 'object') {
    return [
      makeDiagnostic(
        'schema',
        ['input'],
        'Arguments have names, so this must describe an object.',
        'Use z.object({ … }) or { type: "object" }.',
      ),
    ];
  }
  if (!isJsonObject(properties)) return [];
  const hint = `Its arguments are: ${Object.keys(properties).join(', ') || 'none'}.`;
  return literal
    .filter((name) => !Object.hasOwn(properties, name))
    .map((name) => makeDiagnostic('schema', ['literal'], `No argument is named ${JSON.stringify(name)}.`, hint));
}

/** `self` is the object that the user wrote, which its methods expect as `this`. */
function catalogTool(definition: Definition, self: unknown, gatesWrites: boolean): CatalogTool {
  const { name, description, effect, literal, input, output, run, reconcile } = definition;
  return {
    name,
    description,
    effect,
    gatedByDefault: gatesWrites && effect !== 'read',
    literal,
    inputSchema: input.jsonSchema,
    ...(output && { outputSchema: output.jsonSchema }),
    async parseArgs(args) {
      const unknown = unknownArguments(input, args);
      if (unknown !== null) return { ok: false, message: unknown };
      const parsed = await input.parse(args, 'args');
      return parsed.ok ? { ok: true, args: parsed.value } : parsed;
    },
    async outputProblem(value) {
      const parsed = await output?.parse(value, 'output');
      return parsed?.ok === false ? parsed.message : null;
    },
    run: async (args, ctx) => await run.call(self, args, ctx),
    ...(reconcile && { reconcile: async (args: unknown, ctx: ToolContext) => await reconcile.call(self, args, ctx) }),
  };
}

function unknownArguments({ jsonSchema }: Shape, args: JsonObject): string | null {
  const { properties, additionalProperties, patternProperties } = jsonSchema;
  if (additionalProperties !== false || patternProperties || !isJsonObject(properties)) return null;
  const unknown = Object.keys(args).filter((name) => !Object.hasOwn(properties, name));
  if (unknown.length === 0) return null;
  const known = Object.keys(properties).join(', ') || 'no arguments';
  return `Unknown argument ${unknown.map((name) => JSON.stringify(name)).join(', ')}. The tool takes ${known}.`;
}
