/** Leaves room for the other fields of a custom resource response, which is limited to 4,096 bytes. */
export const MAX_MESSAGE_BYTES = 3000;

/** Returns the size of `text` as the content of a JSON string. */
export function getJsonByteLength(text: string): number {
  return Buffer.byteLength(JSON.stringify(text)) - 2;
}

/** Returns `text`, or a prefix of it followed by `...` that fits in `maxBytes`. */
export function truncateText(text: string, maxBytes = MAX_MESSAGE_BYTES): string {
  if (getJsonByteLength(text) <= maxBytes) return text;
  let prefix = '';
  let byteCount = '...'.length;
  for (const character of text) {
    byteCount += getJsonByteLength(character);
    if (byteCount > maxBytes) break;
    prefix += character;
  }
  return `${prefix}...`;
}

/** Joins as many of `sentences` as fit in `maxBytes`, followed by the number of omitted ones. */
export function joinWithinLimit(sentences: string[], maxBytes = MAX_MESSAGE_BYTES): string {
  const formatOmitted = (count: number): string => ` And ${count} more.`;
  let text = truncateText(sentences[0] ?? '', maxBytes - getJsonByteLength(formatOmitted(sentences.length)));
  for (const [index, sentence] of sentences.entries().drop(1)) {
    if (getJsonByteLength(`${text} ${sentence}${formatOmitted(sentences.length)}`) > maxBytes) return text + formatOmitted(sentences.length - index);
    text += ` ${sentence}`;
  }
  return text;
}
