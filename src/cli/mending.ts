/** `validate --fix`, for one file. */
import { type Fixed, fixDocument, rewriteFile } from '../plan/fix.js';
import type { Document } from '../plan/index.js';
import { quote } from '../plan/wording.js';
import type { Diagnostic } from '../protocol.js';
import { codeOf, messageOf } from '../thrown.js';
import { ArgumentError } from './failure.js';
import { isPlanModule } from './plan-argument.js';
import { warn } from './terminal/output.js';
import { safe } from './terminal/text.js';

export async function mendFile(file: string, read: Document, check: Parameters<typeof fixDocument>[1]): Promise<Fixed> {
  if (isPlanModule(file)) {
    warn([safe(`--fix leaves ${file} as it is, since it is code.`)]);
    return { document: read, fixed: [] };
  }
  const result = await fixDocument(read, check);
  if (result.fixed.length === 0) return result;
  await rewriteFile(file, result.document.text).catch((error: unknown) => {
    const isDenied = ['EACCES', 'EPERM', 'EROFS'].includes(String(codeOf(error)));
    const cause = isDenied ? 'Permission to write it or its folder is denied.' : messageOf(error);
    throw new ArgumentError(`--fix cannot write ${file}, and has left it as it was. ${cause}`);
  });
  return result;
}

export function fixedLines(fixed: Diagnostic[]): string[] {
  return fixed.flatMap(({ file, line, code, fix }) => {
    if (!fix) return [];
    const change = 'rename' in fix ? `is renamed to ${quote(fix.rename)}` : `is now ${quote(fix.value)}`;
    return safe(`${file}:${line} fixed ${code}  ${fix.path} ${change}.`);
  });
}
