/** A field's metadata. Editors and models are shown the description, and only the reference has the rules, as Markdown. */
export function about(description: string, rules: readonly string[]): { description: string; details: string } {
  return { description, details: rules.map((rule) => `- ${rule}`).join('\n') };
}
