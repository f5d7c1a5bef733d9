import { mkdirSync, mkdtempSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { limits } from '../../../src/limits.js';
import { useModels } from '../../support/models.js';
import { asker, providers } from './asking.js';

const models = useModels();
const user = (content) => ({ role: 'user', content });
const png = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
const pdf = { data: Buffer.from('%PDF-1.4 An invoice').toString('base64'), media_type: 'application/pdf' };

const folder = mkdtempSync(path.join(tmpdir(), 'dplan-files-'));
const root = path.join(folder, 'project');
mkdirSync(root);
for (const name of ['scan.jpg', '.env.png', '../outside.png', 'half.png']) writeFileSync(path.join(root, name), png);
truncateSync(path.join(root, 'half.png'), limits.models.fileBytes / 2 + 1);
writeFileSync(path.join(root, 'notes.txt'), 'Words');
writeFileSync(path.join(root, 'empty.png'), '');
symlinkSync('../outside.png', path.join(root, 'link.png'));
afterAll(() => rmSync(folder, { recursive: true }));

async function ask(args, { provider = undefined, entry = {}, config = {}, ...fields } = {}) {
  models.script('Hello');
  const given = { models: { default: models.entry(provider, entry) }, ...config };
  return (await asker(given, { root })).ask(args, fields);
}

describe.each(providers)('%s', (provider) => {
  test('gets messages, a temperature, and the last answer before its feedback', async () => {
    const messages = [
      user('One'),
      { role: 'assistant', content: 'Two' },
      { role: 'system', content: 'Be kind' },
      user('Three'),
    ];
    const args = { system: 'Be brief', messages, temperature: 0, last_answer: { n: 4 } };
    const { output, logged } = await ask(args, { provider, feedback: 'Too low' });
    const [{ body, text }] = models.requests;
    expect([output, body.temperature]).toEqual(['Hello', 0]);
    expect(text).toMatch(/^Be brief\n\nBe kind\n\nOne\n\nTwo\n\nThree\n\n\{"n":4\}\n\nAn earlier reply[^]*Too low$/);
    expect(body.messages.slice(-5).map(({ role }) => role)).toEqual(['user', 'assistant', 'user', 'assistant', 'user']);
    expect(logged.prompt).toContain('[system]\nBe brief\n\nBe kind\n\n[user]\nOne\n\n[assistant]\nTwo\n');
  });

  test('gets files as what they are, and the log only names them', async () => {
    const { logged } = await ask({ prompt: 'Read', files: ['scan.jpg', pdf] }, { provider });
    const [image, document] = models.requests[0].body.messages[0].content;
    const spelled = (part) =>
      part.image_url?.url ?? part.file?.file_data ?? `data:${part.source.media_type};base64,${part.source.data}`;
    expect([image, document].map(spelled)).toEqual([
      `data:image/png;base64,${png.toString('base64')}`,
      `data:application/pdf;base64,${pdf.data}`,
    ]);
    expect(logged.prompt).toBe(
      '[file scan.jpg: image/png, 16 bytes]\n[file files[1]: application/pdf, 19 bytes]\nRead\n',
    );
  });
});

test('a last answer that is blank is left out', async () => {
  const { output } = await ask({ prompt: 'Hi', last_answer: ' ' }, { provider: 'anthropic', feedback: 'It is empty.' });
  expect([output, models.requests[0].body.messages.length]).toEqual(['Hello', 1]);
});

test("an agent's later turns still have its files", async () => {
  models.script({ calls: [['shop__find', { id: 'a' }]] }, 'Done');
  const { turn } = await asker({ models: { default: models.entry() } }, { root });
  await turn(await turn(null, { files: [pdf] }));
  expect(models.requests[1].body.messages[0].content[0].file.file_data).toContain(pdf.data);
});

test.each([
  [{}, /needs "prompt" or "messages"/],
  [{ prompt: 'Hi', messages: [user('Hi')] }, /not both/],
  [{ messages: 'Hi' }, /messages: it must be a list/],
  [{ messages: null }, /messages: it must be a list/],
  [{ messages: [] }, /end with one from the user/],
  [{ messages: [user('Hi'), { role: 'assistant', content: 'Ho' }] }, /end with one from the user/],
  [{ messages: ['Hi'] }, /messages\[0\]: it must have "role" and "content"/],
  [{ messages: [{ role: 'tool', content: 'Hi' }, user('Hi')] }, /messages\[0\].role: it must be "user"/],
  [{ messages: [user([{ type: 'image_url' }])] }, /content: it must be text/],
  [{ messages: [user(' ')] }, /content: it is empty/],
  [{ prompt: 'Hi', temperature: 'hot' }, /temperature: it must be a number/],
  [{ prompt: 'Hi', files: 'scan.jpg' }, /files: it must be a list/],
  [{ prompt: 'Hi', files: Array(101).fill(pdf) }, /at most 100/],
])('%# is refused unsent: %s', async (args, message) => {
  expect((await ask(args)).error).toEqual({ type: 'invalid_args', message: expect.stringMatching(message) });
  expect(models.requests).toEqual([]);
});

test.each([
  [['http://127.0.0.1/a.png'], 'invalid_args', /it is a URL/],
  [[{ ...pdf, data: 'http://127.0.0.1/a.pdf' }], 'invalid_args', /must be base64/],
  [[{ ...pdf, media_type: 'audio/wav' }], 'invalid_args', /media_type: it must be .*image\/png/],
  [[null], 'invalid_args', /a workspace path or/],
  [['notes.txt'], 'invalid_args', /no PNG/],
  [['empty.png'], 'invalid_args', /it is empty/],
  [['lost.png'], 'tool_error', /does not exist/],
  [['.'], 'tool_error', /a folder/],
  [['../outside.png'], 'security', /out of the workspace/],
  [['link.png'], 'security', /out of the workspace/],
  [['.env.png'], 'security', /protected/],
  [['half.png', 'half.png'], 'limit', /20 MiB in all/],
])('the files %j are refused unsent', async (files, type, message) => {
  expect((await ask({ prompt: 'Read', files })).error).toEqual({ type, message: expect.stringMatching(message) });
  expect(models.requests).toEqual([]);
});

test('a policy that denies reading files denies paths, and not data', async () => {
  const config = { policy: { deny: ['filesystem.*'] } };
  expect((await ask({ prompt: 'Read', files: ['scan.jpg'] }, { config })).error.type).toBe('denied');
  expect((await ask({ prompt: 'Read', files: [pdf] }, { config })).output).toBe('Hello');
});

test.each([
  [
    'anthropic',
    { thinking: { type: 'enabled', budgetTokens: 2000 } },
    { thinking: { type: 'enabled', budget_tokens: 2000 } },
  ],
  ['openai', { reasoningEffort: 'low' }, { reasoning_effort: 'low' }],
  ['openai-compatible', { top_k: 20 }, { top_k: 20 }],
])('%s gets its options', async (provider, options, sent) => {
  await ask({ prompt: 'Hi' }, { provider, entry: { options } });
  expect(models.requests[0].body).toMatchObject(sent);
});

test('an option of the wrong shape is named, and not retried', async () => {
  const { error } = await ask({ prompt: 'Hi' }, { provider: 'anthropic', entry: { options: { thinking: true } } });
  expect(error).toEqual({ type: 'invalid_args', message: expect.stringMatching(/models.default.options[^]*thinking/) });
});
