/** Fills in the Markdown files of prompts/, and fits data into them. */
import { readFileSync } from 'node:fs';
import { cutToFit } from '../protocol/safe-text.js';
import type { Json } from '../protocol.js';

export interface Prompt {
  system: string;
  prompt: string;
}

/** Replaces each `{{name}}` in one pass, so that a value is never read as a template. */
export function fillPrompt(file: string, values: Record<string, string> = {}): string {
  const template = readFileSync(new URL(`prompts/${file}.md`, import.meta.url), 'utf8');
  return template.trim().replace(/\{\{(\w+)\}\}/g, (placeholder, name: string) => values[name] ?? placeholder);
}

export function paragraphs(...parts: (string | null | undefined | false)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** Marks a value as data. It is written as JSON with `</` escaped, so nothing in it can close the mark. */
export function asData(value: Json, characters: number): string {
  return `<data>${cutToFit(JSON.stringify(value).replaceAll('</', '<\\/'), characters)}</data>`;
}

/** One line of data for each value. They share `characters`, and what a small one leaves goes to the larger. */
export function asDataLines(values: Json[], characters: number): string {
  const sizes = values.map((value) => JSON.stringify(value).length).sort((a, b) => a - b);
  let left = characters;
  let share = characters;
  for (const [at, size] of sizes.entries()) {
    share = Math.floor(left / (sizes.length - at));
    if (size > share) break;
    left -= size;
  }
  return values.map((value) => asData(value, share)).join('\n') || 'None.';
}
