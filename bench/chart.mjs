import { labels, mediansOf, seconds } from './results.mjs';

const width = 720;
const margin = 16;
const line = 20;
const barStart = 144;
const longestBar = 500;

const escape = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

// The chart paints its own background, since a page's theme need not be the system's.
const style = `
  text { font: 13px system-ui, sans-serif; fill: #1f2328 }
  .title { font-weight: 600 }
  .page { fill: #ffffff }
  .other { fill: #8c959f }
  .dplan { fill: #0969da }
  .unshared { fill: #80b4f0 }
  @media (prefers-color-scheme: dark) {
    text { fill: #e6edf3 }
    .page { fill: #0d1117 }
    .other { fill: #6e7681 }
    .dplan { fill: #4493f8 }
    .unshared { fill: #2a5a9c }
  }`;

/** An SVG with a group of bars for each row, each group on its own scale. */
export function chartOf(rows) {
  const caption = 'Median time; shorter is better. Each group has its own scale.';
  let y = margin + line / 2;
  const parts = [`<text x="${margin}" y="${y}">${caption}</text>`];
  for (const row of rows) {
    y += line * 1.5;
    parts.push(`<text class="title" x="${margin}" y="${y}">${escape(row.title)}</text>`);
    const medians = mediansOf(row);
    const longest = Math.max(...Object.values(medians));
    for (const [side, ms] of Object.entries(medians)) {
      y += line;
      const length = Math.max(1, Math.round((ms / longest) * longestBar));
      parts.push(
        `<text x="${barStart - 8}" y="${y}" text-anchor="end">${labels[side]}</text>`,
        `<rect class="${['dplan', 'unshared'].includes(side) ? side : 'other'}" x="${barStart}" y="${y - 12}" width="${length}" height="14"/>`,
        `<text x="${barStart + length + 6}" y="${y}">${seconds(ms)}</text>`,
      );
    }
  }
  const height = y + margin;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" role="img" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">`,
    `<title>${caption}</title>`,
    `<style>${style}\n</style>`,
    `<rect class="page" width="${width}" height="${height}" rx="6"/>`,
    ...parts,
    '</svg>\n',
  ].join('\n');
}
