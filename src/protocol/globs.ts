const patterns = new Map<string, RegExp>();

/** Other glob syntax would match no tool, and so deny or gate nothing. */
export const globForm = /^[\w.*-]+$/;

/** `globForm` admits no character that is special to a pattern, but for these two. */
export function matches(glob: string, name: string): boolean {
  const pattern = patterns.get(glob) ?? new RegExp(`^${glob.replaceAll('.', '\\.').replace(/\*+/g, '.*')}$`, 's');
  patterns.set(glob, pattern);
  return pattern.test(name);
}
