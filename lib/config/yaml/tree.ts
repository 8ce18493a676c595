import { loadDocument, Tagged, YamlDocument } from './document';
import { SourceLocation, YamlError } from './source-location';

/** A YAML value and its source location. Scalars are strings, which preserves dates and leading zeros. */
export interface YamlNode extends SourceLocation {
  readonly tag?: string;
  readonly value: string | null | YamlNode[] | Map<string, YamlEntry>;
  /** The number of nodes in this subtree with every alias expanded. */
  readonly expandedNodeCount: number;
}

/** A value in a mapping, and the source location of its key. */
export interface YamlEntry extends SourceLocation {
  readonly node: YamlNode;
}

export interface YamlOptions {
  /** The file name for source locations. */
  readonly file?: string;
  /** Called for each node that has a tag. The result replaces the node. */
  readonly resolveTag?: (node: YamlNode) => YamlNode;
}

/** Nested aliases expand exponentially, so a small file could otherwise exhaust the memory of the code that traverses the tree. */
const MAX_EXPANDED_NODE_COUNT = 1_000_000;

/** Parses one YAML document into nodes with source locations. Resolves aliases and merge keys, and rejects duplicate keys. */
export function parseYaml(text: string, options: YamlOptions): YamlNode {
  const { root, tokensByCollection } = loadDocument(text, options.file);
  return new TreeBuilder(tokensByCollection, options).buildNode(root.value, root.line);
}

/** Parses one YAML document into strings, `null`, arrays, objects and `Tagged`. The last value of a duplicate key is kept. */
export function parseYamlValues(text: string): unknown {
  const { root, tokensByCollection, hasAliasOrMergeKey } = loadDocument(text, undefined);
  // Building the tree takes almost as long as parsing, and is needed only to apply merge keys and to limit alias expansion.
  if (!hasAliasOrMergeKey) return root.value;
  return convertToPlainValue(new TreeBuilder(tokensByCollection, { allowDuplicateKeys: true }).buildNode(root.value, root.line));
}

function convertToPlainValue({ tag, value }: YamlNode): unknown {
  const plainValue = value instanceof Map ? Object.fromEntries([...value].map(([key, { node }]) => [key, convertToPlainValue(node)]))
    : Array.isArray(value) ? value.map(convertToPlainValue)
      : value;
  return tag === undefined ? plainValue : new Tagged(tag, plainValue);
}

class TreeBuilder {
  /** js-yaml returns the same object for an anchor and its aliases, so they share one node. */
  private readonly nodesByParsedValue = new Map<unknown, YamlNode>();

  constructor(
    private readonly tokensByCollection: YamlDocument['tokensByCollection'],
    private readonly options: YamlOptions & { readonly allowDuplicateKeys?: boolean },
  ) {}

  public buildNode(parsedValue: unknown, startLine: number): YamlNode {
    const { file, resolveTag } = this.options;
    if (typeof parsedValue === 'string' || parsedValue === null) {
      return { file, line: startLine, value: parsedValue, expandedNodeCount: 1 };
    }
    const cachedNode = this.nodesByParsedValue.get(parsedValue);
    if (cachedNode) {
      return cachedNode;
    }
    const { tag, value: content } = parsedValue instanceof Tagged ? parsedValue : { tag: undefined, value: parsedValue };
    const line = this.tokensByCollection.get(content)?.[0]?.line ?? startLine;
    const value = typeof content === 'string' || content === null ? content
      : Array.isArray(content) ? this.buildItems(content, line)
        : this.buildEntries(content as Record<string, unknown>, line);
    const unresolvedNode = { file, line, tag, value, expandedNodeCount: countExpandedNodes(value) };
    const node = tag && resolveTag ? resolveTag(unresolvedNode) : unresolvedNode;
    if (node.expandedNodeCount > MAX_EXPANDED_NODE_COUNT) {
      throw new YamlError(node, 'AliasLimitExceeded', `Aliases expand to more than ${MAX_EXPANDED_NODE_COUNT} values. Use fewer nested aliases.`);
    }
    this.nodesByParsedValue.set(parsedValue, node);
    return node;
  }

  private buildItems(sequence: unknown[], sequenceLine: number): YamlNode[] {
    const tokens = this.tokensByCollection.get(sequence)!;
    let tokenIndex = 0;
    // An empty item has no token, so it gets `sequenceLine`.
    return sequence.map((item) => this.buildNode(item, tokens[tokenIndex]?.value === item ? tokens[tokenIndex++].line : sequenceLine));
  }

  private buildEntries(mapping: Record<string, unknown>, mappingLine: number): Map<string, YamlEntry> {
    const { file, allowDuplicateKeys } = this.options;
    const entries = new Map<string, YamlEntry>();
    const linesByKey = new Map<string, number>();
    // A single-pair mapping inside a flow sequence, as in `[a: b]`, has no tokens.
    this.tokensByCollection.get(mapping)?.forEach(({ value, line, isKey }, index, tokens) => {
      if (!isKey) return;
      const key = String(value);
      if (key === '<<') {
        applyMergeKey(entries, this.buildNode(tokens[index + 1].value, line));
      } else if (linesByKey.has(key) && !allowDuplicateKeys) {
        throw new YamlError({ file, line }, 'DuplicateKey', `The key "${key}" appears twice in one mapping. Remove one, or check for a missing "- ".`);
      }
      linesByKey.set(key, line);
    });
    for (const key of Object.keys(mapping)) {
      const line = linesByKey.get(key) ?? mappingLine;
      if (key !== '<<') entries.set(key, { file, line, node: this.buildNode(mapping[key], line) });
    }
    return entries;
  }
}

/** Adds to `entries` the keys of `mergeValue` that it lacks. If `mergeValue` is a sequence of mappings, earlier ones take precedence. */
function applyMergeKey(entries: Map<string, YamlEntry>, mergeValue: YamlNode): void {
  for (const node of Array.isArray(mergeValue.value) ? mergeValue.value : [mergeValue]) {
    if (!(node.value instanceof Map)) {
      throw new YamlError(node, 'InvalidYaml', 'The value of the merge key << must be a mapping or a list of mappings.');
    }
    for (const [key, entry] of node.value) {
      if (!entries.has(key)) {
        entries.set(key, entry);
      }
    }
  }
}

function countExpandedNodes(value: YamlNode['value']): number {
  if (value instanceof Map) {
    return value.values().reduce((count, { node }) => count + node.expandedNodeCount, 1);
  }
  return Array.isArray(value) ? value.reduce((count, node) => count + node.expandedNodeCount, 1) : 1;
}
