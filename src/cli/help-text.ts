/** Lays out the parts of a help that follow the flags. */
import path from 'node:path';
import { Help } from 'commander';

export function helpSection(title: string, items: string[]): string {
  return items.length > 0 ? ['', `${title}:`, ...items].join('\n') : '';
}

/** A line of Markdown after a mark, broken to fit as the flags are. A link gives its page's path in the package. */
export function helpItem(mark: string, markdown: string): string {
  const text = markdown.replace(/\[([^\]]+)\]\(([^)#]*)[^)]*\)/g, (_, words: string, page: string) =>
    page ? `${words} (${path.posix.join('docs/reference', page)})` : words,
  );
  const indent = ' '.repeat(2 + mark.length);
  const width = process.stdout.isTTY ? process.stdout.columns : 80;
  return `  ${mark}${new Help().boxWrap(text, width - indent.length).replaceAll('\n', `\n${indent}`)}`;
}
