const patterns = new Map<string, RegExp>();

/** Other glob syntax would match no tool, and so deny or gate nothing. */
export const globForm = /^[\w.*-]+$/;

/** `globForm` admits no character that is special to a pattern, but for these two. */
export function matches(glob: string, name: string): boolean {
  const pattern = patterns.get(glob) ?? new RegExp(`^${glob.replaceAll('.', '\\.').replace(/\*+/g, '.*')}$`, 's');
  patterns.set(glob, pattern);
  return pattern.test(name);
}

/** For the ids of steps. Not a regular expression, which takes exponential time over many stars. */
export function fitsPattern(pattern: string, name: string): boolean {
  const [first = '', ...inner] = pattern.split('*');
  const last = inner.pop();
  if (last === undefined) return name === pattern;
  let at = first.length;
  for (const part of inner) {
    const found = name.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return name.startsWith(first) && name.endsWith(last) && at <= name.length - last.length;
}
