/** What a worker is made from, in a form that can be compared and gives away no secret. */
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import type { Config } from '../config/index.js';
import { importPathsOf } from '../config/tsconfig-paths.js';
import { limits } from '../limits.js';
import { proxyVariables } from '../tools/http/proxy-settings.js';
import { inBuild } from './build.js';
import { idleLimitMs } from './idle.js';

const anImport = /\b(?:from|import|require)\s*\(?\s*['"]([^'"\n]+)['"]/g;
const endings = ['', '.ts', '.tsx', '.js', '.mts', '.mjs', '.json', '/index.ts', '/index.js'];
const aVariable = /\benv(?:\??\.(\w+)|\[['"`](\w+)['"`]\])|\{([^{}]*)\}\s*=\s*process\.env\b/g;
const awsVariables = ['ACCESS_KEY_ID', 'SECRET_ACCESS_KEY', 'SESSION_TOKEN', 'PROFILE', 'REGION', 'DEFAULT_REGION'].map(
  (name) => `AWS_${name}`,
);

const digests = z.record(z.string(), z.string());

export const profileSchema = z.object({
  /** The config file, from the project's folder. */
  file: z.string().nullable(),
  /** There was no config file, and nothing that one would have given it to call. */
  bare: z.boolean(),
  namespace: z.string(),
  taskQueue: z.string(),
  /** Of each key of the config, of each file of code, and of each variable that is set. */
  sections: digests,
  code: digests,
  variables: z.record(z.string(), z.string().nullable()),
  build: z.string(),
  idle: z.string(),
});

export type Profile = z.infer<typeof profileSchema>;

function digest(value: unknown): string {
  return createHash('sha256')
    .update(JSON.stringify([value]))
    .digest('hex');
}

/** Of a worker that this process would start now. */
export function profileOf(config: Config): Profile {
  const { file, ...sections } = config;
  const { root, tools, mcp, models, storage, temporal } = config;
  const texts = tools.flatMap(sources);
  const names = [
    ...namedVariables(config),
    ...proxyVariables,
    ...('s3' in storage ? awsVariables : []),
    ...(config.telemetry
      ? Object.keys(process.env)
          .filter((name) => name.startsWith('OTEL_'))
          .sort()
      : []),
    ...texts.flatMap(([, text]) => variablesIn(text)),
  ];
  // Every build writes the bundle anew, and writes it last.
  const bundle = inBuild('workflow-bundle.js');
  return {
    file: file === null ? null : path.relative(root, file),
    bare: file === null && tools.length + mcp.length + models.length === 0,
    namespace: temporal.namespace,
    taskQueue: temporal.taskQueue,
    sections: Object.fromEntries(Object.entries(sections).map(([key, value]) => [key, digest(value)])),
    code: Object.fromEntries(texts.map(([source, text]) => [path.relative(root, source), digest(text)])),
    variables: Object.fromEntries(names.map((name) => [name, process.env[name] ? digest(process.env[name]) : null])),
    build: digest([bundle, fs.statSync(bundle, { throwIfNoEntry: false })?.mtimeMs]),
    idle: String(idleLimitMs()),
  };
}

/** Changes whenever a worker started now would differ from one started before. */
export function fingerprint(profile: Profile): string {
  return digest(profile);
}

export function configName({ file }: Profile): string {
  return file ?? 'no config file';
}

/** Each as a clause, such as "tools.ts has changed". */
export function changesBetween(last: Profile, next: Profile): string[] {
  const differing = (part: 'sections' | 'code' | 'variables'): string[] =>
    Object.keys(next[part]).filter((key) => key in last[part] && last[part][key] !== next[part][key]);
  const became = (name: string): string =>
    next.variables[name] === null ? 'is no longer set' : last.variables[name] === null ? 'is now set' : 'has changed';
  const sections = differing('sections');
  const code = [...differing('code'), ...Object.keys(next.code).filter((key) => !(key in last.code))];
  const ofConfig =
    last.file === next.file
      ? [...sections.map((key) => `the config's "${key}" has changed`), ...code.map((key) => `${key} has changed`)]
      : [`${configName(next)} takes the place of ${configName(last)}`];
  return [
    ...ofConfig,
    ...differing('variables').map((name) => `${name} ${became(name)}`),
    ...(last.idle === next.idle ? [] : ['DPLAN_IDLE_SECONDS has changed']),
    ...(last.build === next.build ? [] : ['the build of durable-plan has changed']),
  ];
}

export function listed(items: string[]): string {
  const more = items.length - limits.stackNamedChanges;
  const shown = [...items.slice(0, limits.stackNamedChanges), ...(more > 0 ? [`${more} more`] : [])];
  return new Intl.ListFormat('en-GB').format(shown);
}

/** Those that code reads by name: `env.KEY`, `env['KEY']` and `{ KEY } = process.env`. */
function variablesIn(text: string): string[] {
  return [...text.matchAll(aVariable)]
    .flatMap(([, dotted, quoted, unpacked]) => unpacked?.match(/(?<=(^|,)\s*)\w+/g) ?? [dotted ?? quoted ?? ''])
    .filter((name) => /^[A-Z_]\w*$/.test(name) && !(name in Object.prototype));
}

/** The config names a variable under a key such as `env`, `token_env` or `apiKeyEnv`. */
function namedVariables(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, entry]: [string, unknown]) =>
    typeof entry === 'string' && /(^env|_env|Env)$/.test(key) ? [entry] : namedVariables(entry),
  );
}

/** The text of a tool module, and of all that it imports by a relative path or through its tsconfig. */
function sources(module: string): [file: string, text: string][] {
  const found = importPathsOf(module);
  const paths = found !== null && 'file' in found ? found : null;
  const targetsOf = (specifier: string, importer: string): string[] =>
    /^\.\.?(\/|$)/.test(specifier)
      ? [path.resolve(path.dirname(importer), specifier)]
      : (paths?.targetsOf(specifier) ?? []).filter((target) => !target.includes('/node_modules/'));
  const texts = new Map<string, string>();
  const files = new Set([module]);
  for (const file of files) {
    const text = readIfFile(file);
    if (text === null) continue;
    texts.set(file, text);
    for (const [, specifier = ''] of text.matchAll(anImport)) {
      for (const target of targetsOf(specifier, file)) {
        files.add(target.replace(/\.([cm]?)js$/, '.$1ts'));
        for (const ending of endings) files.add(target + ending);
      }
    }
  }
  if (paths) texts.set(paths.file, JSON.stringify([paths.patterns]));
  return [...texts];
}

function readIfFile(file: string): string | null {
  try {
    return fs.readFileSync(file, 'utf8');
  } catch {
    return null;
  }
}
