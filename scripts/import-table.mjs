// The ESLint rule that keeps each part of src/ to the parts and packages that it may import.
import { isBuiltin } from 'node:module';
import path from 'node:path';

const src = path.join(import.meta.dirname, '..', 'src');

const everyone = ['limits', 'protocol', 'thrown'];
const plan = ['plan', 'expression'];
const outsideWorld = ['tools', 'models', 'sandbox', 'storage', 'config'];
const entryPoints = ['client', 'worker'];
const frontEnd = [...entryPoints, 'library', 'operations', ...plan, 'catalog', 'calls', 'config', 'local', 'timer'];
const unrestricted = [
  ...frontEnd,
  ...outsideWorld,
  'activities',
  'engine',
  'workflows',
  'tool-process',
  'logs',
  'signing',
  'triggers',
  'telemetry',
];

const never = () => false;
const portable = (name) => !isBuiltin(name) && !name.startsWith('@temporalio/');
const sandboxed = (name) => portable(name) || /^@temporalio\/(workflow|common)(\/|$)/.test(name);

/** A part is a folder of src/, with the file of the same name. `types` may be imported by `import type` only. */
const table = {
  limits: { parts: [], packages: never },
  protocol: { parts: [], types: ['plan'], packages: never },
  thrown: { parts: [], packages: never },
  timer: { parts: [], packages: never },
  'exact-lines': { parts: [], packages: never },
  'tool-search': { parts: [] },
  expression: { parts: [], types: ['plan'], packages: never },
  plan: { parts: ['expression'] },
  engine: { parts: ['expression'], types: ['plan'], packages: portable },
  workflows: { parts: ['engine'], types: ['plan', 'activities'], packages: sandboxed },
  activities: {
    parts: [...plan, 'catalog', 'calls', 'storage', 'logs', 'signing', 'triggers', 'local'],
    types: [...outsideWorld, 'telemetry'],
  },
  telemetry: { parts: ['calls', 'config'], types: ['engine'] },
  signing: { parts: ['plan', 'config'] },
  triggers: { parts: ['expression'], types: ['config'] },
  'tool-process': { parts: [...plan, ...outsideWorld, 'catalog', 'calls'] },
  calls: { parts: [...plan, ...outsideWorld, 'catalog', 'timer'] },
  logs: { parts: ['storage'] },
  catalog: { parts: [...plan, ...outsideWorld] },
  ...Object.fromEntries(
    outsideWorld.map((part) => [part, { parts: [...plan, ...outsideWorld, 'timer', 'exact-lines', 'tool-search'] }]),
  ),
  ...Object.fromEntries([...entryPoints, 'local', 'index'].map((part) => [part, { parts: unrestricted }])),
  testing: { parts: [...plan, ...outsideWorld, 'engine', 'activities', 'catalog', 'calls'] },
  operations: { parts: [...plan, 'tool-search', 'testing'], types: ['client', 'catalog'] },
  library: { parts: ['operations', 'client'], types: ['plan', 'tools'] },
  mcp: { parts: [...frontEnd, 'exact-lines'] },
  // Of `tools`, the server needs only the way through a proxy.
  server: { parts: [...frontEnd, 'signing', 'triggers', 'tool-process', 'tools'] },
  console: { parts: [], types: ['operations', 'client', 'plan'], packages: portable },
  cli: { parts: [...frontEnd, 'mcp', 'server', 'triggers', 'testing'] },
};

function partOf(file) {
  return path
    .relative(src, file)
    .split(path.sep)[0]
    .replace(/\.[jt]s$/, '');
}

function objection(file, specifier, typeOnly) {
  const from = partOf(file);
  if (!Object.hasOwn(table, from)) return `src/${from} has no row in scripts/import-table.mjs.`;
  const { parts, types = [], packages = () => true } = table[from];
  if (!specifier.startsWith('.')) return packages(specifier) ? null : `src/${from} may not import ${specifier}.`;

  const to = partOf(path.resolve(path.dirname(file), specifier));
  if ([from, ...everyone, ...parts].includes(to)) return null;
  if (!types.includes(to)) return `src/${from} may not import src/${to}.`;
  return typeOnly ? null : `src/${from} may use only \`import type\` on src/${to}.`;
}

export const importTable = {
  meta: { type: 'problem', schema: [] },
  create: (context) => ({
    'ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration'(node) {
      if (typeof node.source?.value !== 'string') return;
      const message = objection(context.filename, node.source.value, (node.importKind ?? node.exportKind) === 'type');
      if (message) context.report({ node: node.source, message });
    },
  }),
};
