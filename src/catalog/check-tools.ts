import { z } from 'zod';
import { ConfigError } from '../config/index.js';
import { makeDiagnostic, zodDiagnostics } from '../plan/index.js';
import { type Diagnostic, isJsonObject, type JsonObject } from '../protocol.js';
import type { ToolContext } from '../tools/tool.js';
import type { LoadedTool, ToolCode, ToolDescription } from './catalog-tool.js';
import { thrownMessage } from './thrown-message.js';
import { type CompiledSchema, compileSchema } from './tool-schema.js';

/** Tools that are not checked yet, and the module that exported them; null if they were passed in code. */
export interface ToolSource {
  file: string | null;
  tools: readonly unknown[];
  /** For built-in and MCP tools, which the user did not write: all but their reads are gated by default. */
  gatesWrites?: boolean;
  /** For built-in tools, whose schemas the tests compile. Doing so here would slow every command. */
  skipsSchemaCheck?: boolean;
}

const method = z.custom<(args: unknown, ctx: ToolContext) => unknown>((value) => typeof value === 'function', {
  error: 'It must be a function of (args, ctx).',
});

const checkedSchema = z.unknown().transform((schema, ctx) => {
  try {
    return compileSchema(schema);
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
  input: checkedSchema.prefault(noArguments),
  output: checkedSchema.optional(),
  effect: z.enum(['read', 'idempotent', 'write']).default('write'),
  literal: z.array(z.string()).default([]),
  trusted: z.boolean().default(false),
  targets: z.array(z.string()).optional(),
  run: method,
  reconcile: method.optional(),
});

const uncheckedSchema = z.unknown().transform((schema) => compileSchema(schema, true));
const builtInToolSchema = toolSchema.extend({
  input: uncheckedSchema.prefault(noArguments),
  output: uncheckedSchema.optional(),
});

type Definition = z.output<typeof toolSchema>;

/** The tools that passed, and what is wrong with the rest. */
export interface CheckedTools<Checked = LoadedTool> {
  tools: Checked[];
  problems: Diagnostic[];
}

/** Throws one ConfigError with all that is wrong. */
export function requireTools(source: ToolSource): Map<string, LoadedTool> {
  const { tools, problems } = checkTools([source]);
  if (problems.length > 0) throw new ConfigError(problems);
  return new Map(tools.map((tool) => [tool.name, tool]));
}

/** No tool may have the name of another, or of one in `earlier`. */
export function checkTools(sources: readonly ToolSource[], earlier: readonly ToolDescription[] = []): CheckedTools {
  const tools: LoadedTool[] = [];
  const files = new Map(earlier.map(({ name, file }) => [name, file]));
  const diagnostics: Diagnostic[] = [];
  for (const { file, tools: given, gatesWrites = false, skipsSchemaCheck } of sources) {
    for (const [index, candidate] of given.entries()) {
      const parsed = (skipsSchemaCheck ? builtInToolSchema : toolSchema).safeParse(candidate);
      const problems = parsed.success
        ? [...inputProblems(parsed.data), ...duplicateProblems(files.get(parsed.data.name))]
        : fieldProblems(parsed.error, candidate);
      diagnostics.push(...problems.map((problem) => ({ ...aboutTool(problem, candidate, index), file })));
      if (!parsed.success) continue;
      tools.push({ ...describe(parsed.data, gatesWrites), file, code: codeOf(parsed.data, candidate) });
      files.set(parsed.data.name, file);
    }
  }
  return { tools, problems: diagnostics };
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

function fieldProblems(error: z.ZodError, candidate: unknown): Diagnostic[] {
  if (!isJsonObject(candidate)) return [makeDiagnostic('schema', [], 'It must be an object.')];
  return zodDiagnostics(error, candidate, toolSchema);
}

function duplicateProblems(file: string | null | undefined): Diagnostic[] {
  if (file === undefined) return [];
  return [
    makeDiagnostic(
      'duplicate_id',
      'name',
      `A tool in ${file ?? 'the tools passed in code'} has this name already.`,
      'Rename or remove one of them.',
    ),
  ];
}

function inputProblems({ input, literal, targets = [] }: Definition): Diagnostic[] {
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
  return Object.entries({ literal, targets }).flatMap(([field, names]) =>
    names
      .filter((name) => !Object.hasOwn(properties, name))
      .map((name) => makeDiagnostic('schema', [field], `No argument is named ${JSON.stringify(name)}.`, hint)),
  );
}

function describe(definition: Definition, gatesWrites: boolean): Omit<ToolDescription, 'file'> {
  const { name, description, effect, literal, trusted, targets, input, output, reconcile } = definition;
  return {
    name,
    description,
    effect,
    gatedByDefault: gatesWrites && effect !== 'read',
    literal,
    ...(trusted && { trusted }),
    ...(targets && { targets }),
    inputSchema: input.jsonSchema,
    ...(output && { outputSchema: output.jsonSchema }),
    reconciles: reconcile !== undefined,
  };
}

/** `self` is the object that the user wrote, which its methods expect as `this`. */
function codeOf({ input, output, run, reconcile }: Definition, self: unknown): ToolCode {
  return {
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
    reconcile: async (args, ctx) => await reconcile?.call(self, args, ctx),
  };
}

function unknownArguments({ jsonSchema }: CompiledSchema, args: JsonObject): string | null {
  const { properties, additionalProperties, patternProperties } = jsonSchema;
  if (additionalProperties !== false || patternProperties || !isJsonObject(properties)) return null;
  const unknown = Object.keys(args).filter((name) => !Object.hasOwn(properties, name));
  if (unknown.length === 0) return null;
  const known = Object.keys(properties).join(', ') || 'no arguments';
  return `Unknown argument ${unknown.map((name) => JSON.stringify(name)).join(', ')}. The tool takes ${known}.`;
}
