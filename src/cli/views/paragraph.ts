import { safe } from '../terminal/text.js';
import { screenWidth, widthOf, wrap } from '../terminal/width.js';

/** Users' text made safe, and broken between words to fit the screen. */
export function paragraph(text: string, indent = '', laterIndent = indent): string[] {
  const width = Math.max(1, screenWidth() - laterIndent.length);
  const lines: string[] = [];
  let line = '';
  for (const word of text.split(/\s+/).flatMap((each) => wrap(safe(each), width))) {
    if (line && widthOf(`${line} ${word}`) > width) {
      lines.push(line);
      line = word;
    } else line = line ? `${line} ${word}` : word;
  }
  return [...lines, line].map((each, index) => ((index === 0 ? indent : laterIndent) + each).trimEnd());
}
