/**
 * Finds the entries of the policy and of `planner.tools` that match no tool, or that nobody could approve, and wrong
 * braces in `notify`. A misspelt `deny` denies nothing, and nothing else would show it.
 */
import { noticeNames, type NotifyEntry } from '../config/notify.js';
import { didYouMean } from '../expression/nearest.js';
import { firstSlip } from '../plan/check/braces.js';
import { makeDiagnostic, readDocumentFile } from '../plan/index.js';
import { stringsIn } from '../plan/path.js';
import { quote } from '../plan/wording.js';
import { type Diagnostic, matches } from '../protocol.js';
import { shortfallOf } from './quorums.js';
import { targetWarnings } from './target-warnings.js';
import type { Catalog } from './index.js';

const verbs = {
  allow: 'allows',
  deny: 'denies',
  approve: 'gates',
  trust: 'trusts',
  throttle: 'slows',
  trusted_output: 'trusts',
  targets: 'guards',
  tools: 'offers',
} as const;

/** Each is placed in the config's file, if there is one. */
export async function policyWarnings(catalog: Catalog): Promise<Diagnostic[]> {
  const { policy, planner, notify, file } = catalog.config;
  const names = [...catalog.tools.keys(), ...catalog.actions.keys()];
  // An undo has a gate of its own, but is allowed or denied with the tool that it reverses.
  const gated = [...names, ...catalog.undoTools.keys()];
  const check = (field: keyof typeof verbs, globs: string[], known: string[], section = 'policy'): Diagnostic[] =>
    globs.flatMap((glob, index) => {
      if (known.some((name) => matches(glob, name)) || mayMatchUnlisted(glob, catalog)) return [];
      const message = `No tool matches "${glob}" in ${section}.${field}, so it ${verbs[field]} nothing.`;
      const hint = didYouMean(glob, candidatesFor(glob, names)) ?? '`dplan tools` lists them all.';
      const path = [section, field, field === 'targets' ? glob : index];
      return { ...makeDiagnostic('unknown_tool', path, message, hint), severity: 'warning' };
    });
  const globsOf = (field: 'approve' | 'trust' | 'throttle' | 'targets'): string[] =>
    policy[field].map(({ tool }) => tool);
  const warnings = [
    ...check('allow', policy.allow, names),
    ...check('deny', policy.deny, names),
    ...check('approve', globsOf('approve'), gated),
    ...check('trust', globsOf('trust'), gated),
    ...check('throttle', globsOf('throttle'), gated),
    ...check('trusted_output', policy.trustedOutput, [...catalog.tools.keys()]),
    ...check('targets', globsOf('targets'), [...catalog.tools.keys(), ...catalog.undoTools.keys()]),
    ...targetWarnings(catalog),
    ...check('tools', planner?.tools ?? [], [...catalog.tools.keys()], 'planner'),
    ...policy.approve.flatMap(({ quorum }, index): Diagnostic[] => {
      const shortfall = quorum && shortfallOf(catalog.config, quorum);
      if (!shortfall) return [];
      const { message, hint } = shortfall;
      return [{ ...makeDiagnostic('no_approver', ['policy', 'approve', index], message, hint), severity: 'warning' }];
    }),
    ...notify.flatMap(bracesWarnings),
  ];
  return warnings.length === 0 || file === null ? warnings : (await readDocumentFile(file)).locate(warnings);
}

function bracesWarnings({ args }: NotifyEntry, index: number): Diagnostic[] {
  return [...stringsIn(args, ['notify', index, 'args'])].flatMap(([template, path]) => {
    const [written, meant] = firstSlip(template, noticeNames) ?? [];
    if (written === undefined) return [];
    const message = `${quote(written)} is plain text, and is used as it stands.`;
    return { ...makeDiagnostic('wrong_braces', path, message, `Write ${meant}.`), severity: 'warning' };
  });
}

/** A server that is down may have any tool under its name. */
function mayMatchUnlisted(glob: string, { config, checkContext }: Catalog): boolean {
  const [start = ''] = glob.split('*');
  return config.mcp.some(({ name }) => {
    const prefix = `${name}.`;
    const mayMatch = start.startsWith(prefix) || (start !== glob && prefix.startsWith(start));
    return mayMatch && checkContext.unavailable?.(prefix) !== undefined;
  });
}

/** For `gti.*` or `*.dlete`, the likely meaning is another glob: a name's words up to, or from, some break. */
function candidatesFor(glob: string, names: string[]): Set<string> {
  const globsOf = (name: string): string[] =>
    [...name.matchAll(/[._-]/g)].flatMap(({ index }) => [`${name.slice(0, index + 1)}*`, `*${name.slice(index)}`]);
  const globs = names.flatMap(globsOf);
  // `shell` alone most likely means `shell.*`.
  return new Set(glob.includes('*') ? [...globs, ...names] : [...names, ...globs]);
}
