const bare = (text: string): string => text.replace(/\s/g, '').replace(/={1,2}$/, '');

/** Null if the text is not base64. Node skips what is not, which would give damaged bytes without a word. */
export function fromBase64(text: string): Buffer | null {
  const bytes = Buffer.from(text, 'base64');
  return bare(bytes.toString('base64')) === bare(text) ? bytes : null;
}
