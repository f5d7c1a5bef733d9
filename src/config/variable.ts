/** Compose files and CI jobs pass an unset variable on as an empty one. */
export function variable(name: string): string | undefined {
  const value = process.env[name];
  return value === '' ? undefined : value;
}
