/** What a page has its reader do outside the shell, by the name in its `<!-- reader: NAME -->`. Each gets the shell. */
export const deeds = {};
