/** A built-in tool may have a twin that reverses it. Only a registered undo can call one: no plan can name it. */
const suffix = '.undo';

export function undoToolOf(tool: string): string {
  return tool + suffix;
}

/** The tool that `name` reverses, if it is the name of such a twin. */
export function undoneBy(name: string): string | null {
  return name.endsWith(suffix) ? name.slice(0, -suffix.length) : null;
}
