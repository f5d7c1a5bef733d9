/** Reads the ids that a report gives its steps, such as `each[2]/send`. */

/** As the plan names it, whichever instance it is. */
export function withoutIndexes(address: string): string {
  return address.replace(/\[\d+\]/g, '');
}

/** The address, and then those of the steps around it. */
export function lineOf(address: string): string[] {
  const outer = /^(.+?)(\/(?:turn|call)\[\d+\]|\[\d+\]|\/[^/[]+)$/.exec(address)?.[1];
  return outer === undefined ? [address] : [address, ...lineOf(outer)];
}
