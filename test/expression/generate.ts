type Type = 'int' | 'number' | 'bool' | 'str' | 'ints' | 'strs' | 'dict' | 'value';

export const scope = {
  n: 7,
  s: ' Ab,é😀,\uffff ab\n',
  xs: [3, -1, 4, 1, 5, 0],
  d: { a: 1, b: -2, constructor: 3 },
  rows: [{ k: 'x', v: [1, 0.5] }, { k: "it's", v: null }, {}],
};

const leaves: Record<Type, string[]> = {
  int: ['0', '1', '2', '3', '-1', '-2', '-7', '10', '25', 'n', 'True', 'False', '0x1f', '1_0'],
  number: ['0.5', '1.5', '2.5', '-0.5', '2.675', '0.1', '-3.25', '1e-7', '.125', '1234.5678', '4', '-3'],
  bool: ['True', 'False', 'None'],
  str: [
    ...["''", "'a'", "'ab'", "','", "' '", "'😀'", "'ß'", "'aXbXa'", "'12'", "' -3 '", "'}}'", 's', `"it's"`],
    ...[String.raw`'\t\x41\101\u00a0\\'`, String.raw`'\uffff'`, String.raw`'\U0001F600z'`, String.raw`'"\''`],
    ...[String.raw`r'\n'`, "'''a'b'''", "'a' 'b'"],
  ],
  ints: ['[]', 'xs', '[1]', '[2, 1, True,]', '[0, 0]'],
  strs: ["['b', 'a', 'B']", String.raw`['😀', '\uffff', '']`, '[]'],
  dict: ['d', '{}', "{'a': 1}", "{'b': -2, '__proto__': 5}"],
  value: ['None', 'rows', 'rows[0]', "rows[1]['v']", '0.25', '[[1, 2], [1]]'],
};

// Only `number` may be a whole float, and it is never printed or indexed with: there JSON differs on purpose.
const rules: Record<Type, string[]> = {
  int: [
    ...['+', '-', '*', '//', '%'].flatMap((op) => [`<int> ${op} <int>`, `(<int> ${op} <int>)`]),
    ...['-<int>', '+<int>', '(<int> % 9) ** 2', '-2 ** 2', 'len(<value>)', 'len(<str>)', 'abs(<int>)', 'int(<number>)'],
    ...['int(<str>)', 'round(<number>)', 'round(<int>, -1)', 'sum(<ints>)', 'sum(<ints>, <int>)', '(<ints>)[<int>]'],
    ...['min(<ints>)', 'max(<ints>, default=<int>)', 'max(<int>, <int>, <int>)', '(<dict>).get(<str>, <int>)'],
    ...['sum(n * <int> for n in <ints> if <bool>)', '(<int> if <bool> else <int>)', "(<dict>)['a']"],
  ],
  number: [
    ...['+', '-', '*', '/', '//', '%'].map((op) => `(<number> ${op} <number>)`),
    ...['<int>', '<int> / <int>', 'round(<number>, 1)', 'round(<number>, 2)', 'round(<number>, -1)', 'abs(<number>)'],
    ...['float(<str>)', 'float(<int>)', '2 ** -2', 'min(<number>, <number>)'],
  ],
  bool: [
    ...['number', 'str', 'ints', 'strs', 'value'].flatMap((type) =>
      ['<', '<=', '>', '>=', '==', '!='].map((op) => `(<${type}>) ${op} (<${type}>)`),
    ),
    ...['<int> < <int> <= <int>', 'not <value>', '<bool> and <bool> or <bool>', 'bool(<value>)', '<str> in <str>'],
    ...['(<value>) in (<value>)', '<int> not in <ints>', '<str> in <dict>', '(<value>) is None', '<dict> == <dict>'],
    ...['(<value>) is not None', 'any(<ints>)', 'all(6 // n > 1 for n in <ints>)', 'any(6 // n for n in <ints>)'],
    ...['isinstance(<value>, int)', 'isinstance(<value>, (str, (bool, dict)))', 'isinstance(<value>, (list, float))'],
    ...['(<str>).startswith(<str>)', '(<str>).endswith((<str>, <str>))'],
  ],
  str: [
    ...['<str> + <str>', '<str> * (<int> % 4)', 'str(<value>)', 'str([<str>])', '(<str>)[<int>]', '(<str>)[<slice>]'],
    ...['(<str>).upper()', '(<str>).lower()', '(<str>).strip()', '(<str>).strip(<str>)', '(<str>).join(<strs>)'],
    ...['(<str>).replace(<str>, <str>)', '(<str>).replace(<str>, <str>, <int>)', 'max(<strs>)', 'min(<str>)'],
  ],
  ints: [
    ...['[<int>, <int>]', '<ints> + <ints>', '(<int> % 3) * <ints>', '(<ints>)[<slice>]', 'sorted(<ints>)'],
    ...['sorted(<ints>, reverse=bool(<bool>))', '[n for n in range(<int> % 9)]', '[<int> for n in <ints> if <bool>]'],
    ...['sorted(range(<int> % 9, <int> % 20 - 9, <int>))', '[v for v in (<dict>).values()]'],
    ...['[a * b for a in <ints> if a for b in [a, <int>] if b != 1]', '[sum([n for n in [n, <int>]]) for n in <ints>]'],
    ...['[a - c for a, (b, c) in [(<int>, <ints>), (1, (2, 3))]]'],
  ],
  strs: [
    ...['[<str>, <str>]', '(<str>).split()', '(<str>).split(<str>)', '(<str>).split(<str>, <int>)', 'sorted(<strs>)'],
    ...['(<str>).split(None, <int>)', 'sorted(<str>)', 'sorted((<dict>).keys())', '[c for c in <str>]'],
    ...['[k + str(v) for k, v in (<dict>).items()]'],
  ],
  dict: ["{'a': <int>, 'b': <int>}", "{'k' + <str>: <int>, 'a': 1, 'a': <int>}"],
  value: [
    ...['<int>', '<str>', '<ints>', '<strs>', '<dict>', '(<bool>)', '[<value>, <value>]', "{'k': <value>}"],
    ...['(<value> or <value>)', '(<value> and <value>)', '((<value>) + (<value>))', '(<value>)[0]'],
  ],
};

const slices = ['<int>:', ':<int>', '<int>:<int>', '::-1', '<int>:<int>:<int>', '::<int>', '<int>::-2', 'None:2', ':'];

export function randomPicker(seed: number) {
  let state = seed;
  return <T>(items: readonly T[]): T => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return items[Math.floor((state / 2 ** 32) * items.length)]!;
  };
}

export function generate(seed: number, count: number): string[] {
  const pick = randomPicker(seed);
  const build = (type: Type | 'slice', depth: number): string => {
    const form = pick(type === 'slice' ? slices : depth <= 0 ? leaves[type] : rules[type]);
    return form.replace(/<([a-z]+)>/g, (_, inner: Type) => build(inner, depth - pick([1, 1, 2])));
  };
  const sources = new Set<string>();
  while (sources.size < count) sources.add(build(pick(Object.keys(rules) as Type[]), pick([1, 2, 3])));
  return [...sources];
}
