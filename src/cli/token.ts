/** The token with which commands go through a server, or '' without one. */
export function ownToken(): string {
  return process.env.DPLAN_TOKEN?.trim() ?? '';
}
