/** Finds tools by the words of their names and descriptions. */
import type { Query } from 'minisearch';
import { limits } from './limits.js';

export interface Searchable {
  name: string;
  description: string;
}

/** Each gives the best match first. */
export interface ToolSearch<Tool> {
  /** The tools that hold this text or all its words. Failing that, those that hold some. */
  find(query: string): Tool[];
  /** The tools that share a word with a longer text, such as a goal. */
  relatedTo(text: string): Tool[];
}

const { textCharacters, leastPrefixCharacters } = limits.toolSearch;

const fillers = new Set('a an and are as at be by for from in is it its of on or that the this to with'.split(' '));

function wordsIn(text: string): string[] {
  return text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

function partsOf(word: string): string[] {
  return word.split(/(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u);
}

/** A word in camel case counts whole and in parts: "GitHub" is one word, and "refundOrder" two. */
function tokensIn(text: string): string[] {
  return wordsIn(text).flatMap((word) => [...new Set([word, ...partsOf(word)])]);
}

function queryOf(text: string, combineWith: 'AND' | 'OR'): Query {
  const words = new Set(wordsIn(text.slice(0, textCharacters)));
  const queries = [...words]
    .filter((word) => !fillers.has(word.toLowerCase()))
    .map((word): Query => ({
      combineWith: 'OR',
      queries: [word, { combineWith, queries: [partsOf(word).join(' ')] }],
    }));
  return { combineWith, queries };
}

export async function toolSearch<Tool extends Searchable>(tools: readonly Tool[]): Promise<ToolSearch<Tool>> {
  const [{ default: MiniSearch }, { stemmer }] = await Promise.all([import('minisearch'), import('stemmer')]);
  const index = new MiniSearch<Searchable & { id: number }>({
    fields: ['name', 'description'],
    tokenize: tokensIn,
    processTerm: (term) => (fillers.has(term.toLowerCase()) ? null : stemmer(term)),
    searchOptions: {
      tokenize: wordsIn,
      boost: { name: 2 },
      prefix: (term) => term.length >= leastPrefixCharacters,
    },
  });
  index.addAll(
    tools.map(({ name, description }, id) => ({ id, name, description: description.slice(0, textCharacters) })),
  );
  const ranked = (text: string, combineWith: 'AND' | 'OR'): Tool[] =>
    index.search(queryOf(text, combineWith)).flatMap(({ id }) => tools[Number(id)] ?? []);

  return {
    relatedTo: (text) => ranked(text, 'OR'),
    find(query) {
      const text = query.toLowerCase();
      const holding = tools.filter(({ name, description }) => `${name} ${description}`.toLowerCase().includes(text));
      const named = holding.find(({ name }) => name === query);
      const found = [...new Set(named ? [named, ...holding] : [...ranked(query, 'AND'), ...holding])];
      return found.length > 0 ? found : ranked(query, 'OR');
    },
  };
}
