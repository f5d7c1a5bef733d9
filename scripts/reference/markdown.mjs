export const code = (text) => (text.includes('`') ? `\`\` ${text} \`\`` : `\`${text}\``);

export const bullets = (items) => items.map((item) => `- ${item}`).join('\n');

const row = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|').replaceAll('\n', ' ')).join(' | ')} |`;

export const table = (header, rows) => [header, header.map(() => '---'), ...rows].map(row).join('\n');
