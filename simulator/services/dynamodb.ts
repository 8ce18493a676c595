import { getRegionalKey, type InstanceLocation } from '../instance-location';
import type { Propagation } from '../propagation';
import { type Service, ServiceError } from '../service';

/** An item in DynamoDB's JSON format, such as `{ id: { S: 'a' } }`. */
type Item = Record<string, Record<string, any>>;

interface Table {
  readonly keyNames: readonly string[];
  readonly items: Map<string, Item>;
}

const MAX_ITEM_BYTES = 400 * 1024;
const MAX_PAGE_BYTES = 1024 * 1024;
const UNSUPPORTED_INPUTS = ['FilterExpression', 'ProjectionExpression', 'IndexName', 'Expected', 'Limit', 'ScanIndexForward', 'ReturnValues'];

/** Tables with string keys. Every read is consistent. */
export class DynamoDb {
  private readonly tables = new Map<string, Table>();

  public readonly service: Service = {
    GetItem: (input, caller) => {
      const table = this.getTable(input, caller);
      return { Item: table.items.get(getItemKey(table, input.Key)) };
    },
    PutItem: (input, caller) => {
      const table = this.getTable(input, caller);
      if (getItemBytes(input.Item) > MAX_ITEM_BYTES) throw createValidationException('Item size has exceeded the maximum allowed size');
      const key = getItemKey(table, input.Item);
      checkCondition(input, table.items.get(key));
      table.items.set(key, input.Item);
    },
    DeleteItem: (input, caller) => {
      const table = this.getTable(input, caller);
      const key = getItemKey(table, input.Key);
      checkCondition(input, table.items.get(key));
      table.items.delete(key);
    },
    Query: (input, caller) => queryTable(this.getTable(input, caller), input),
  };

  constructor(private readonly propagation: Propagation) {}

  /** `keyNames` holds the partition key, then the sort key. */
  public putTable(location: InstanceLocation, name: string, keyNames: string[]): void {
    const key = getRegionalKey(location, name);
    this.propagation.scheduleChange(key, () => this.tables.getOrInsert(key, { keyNames, items: new Map() }));
  }

  public deleteTable(location: InstanceLocation, name: string): void {
    this.tables.delete(getRegionalKey(location, name));
    this.propagation.cancelChanges(getRegionalKey(location, name));
  }

  private getTable(input: any, caller: InstanceLocation): Table {
    const unsupported = UNSUPPORTED_INPUTS.find((name) => name in input);
    if (unsupported) throw createValidationException(`The simulator does not model ${unsupported}`);
    checkPlaceholdersAreUsed(input);
    const table = this.tables.get(getRegionalKey(caller, input.TableName));
    if (!table) throw new ServiceError('ResourceNotFoundException', `Requested resource not found: Table: ${input.TableName} not found`);
    return table;
  }
}

function queryTable(table: Table, input: any): object {
  const [, equality, sortKeyToken, prefixToken] = /^(.*?)(?: AND begins_with\((#?\w+), (:\w+)\))?$/.exec(input.KeyConditionExpression)!;
  const { name, value } = parseEquality(equality, input);
  if (sortKeyToken && resolveAttributeName(sortKeyToken, input) !== table.keyNames[1]) {
    throw createValidationException('Query key condition not supported');
  }
  const hasPrefix = (item: Item): boolean => !sortKeyToken || item[table.keyNames[1]].S!.startsWith(input.ExpressionAttributeValues[prefixToken].S);
  if (name !== table.keyNames[0]) throw createValidationException(`Query condition missed key schema element: ${table.keyNames[0]}`);
  const start = input.ExclusiveStartKey ? getItemKey(table, input.ExclusiveStartKey) : '';
  const keys = [...table.items].filter(([key, item]) => key > start && item[name].S === value.S && hasPrefix(item)).map(([key]) => key).sort();
  const Items: Item[] = [];
  let bytes = 0;
  for (const key of keys) {
    const item = table.items.get(key)!;
    Items.push(item);
    bytes += getItemBytes(item);
    if (bytes >= MAX_PAGE_BYTES) {
      return { Items, Count: Items.length, LastEvaluatedKey: Object.fromEntries(table.keyNames.map((keyName) => [keyName, item[keyName]])) };
    }
  }
  return { Items, Count: Items.length };
}

function checkCondition(input: any, item: Item | undefined): void {
  if (input.ConditionExpression === undefined || evaluateCondition(input.ConditionExpression, input, item)) return;
  throw new ServiceError('ConditionalCheckFailedException', 'The conditional request failed');
}

function evaluateCondition(expression: string, input: any, item: Item | undefined): boolean {
  const absent = /^attribute_not_exists\((#?\w+)\)$/.exec(expression)?.[1];
  if (absent) return item?.[resolveAttributeName(absent, input)] === undefined;
  const { name, value } = parseEquality(expression, input);
  return JSON.stringify(item?.[name]) === JSON.stringify(value);
}

function parseEquality(expression: string, input: any): { name: string; value: Item[string] } {
  const match = /^(#?\w+)\s*=\s*(:\w+)$/.exec(expression);
  if (!match) throw createValidationException(`The simulator does not model the expression "${expression}"`);
  const value = input.ExpressionAttributeValues?.[match[2]];
  if (!value) throw createValidationException(`An expression attribute value used in expression is not defined; attribute value: ${match[2]}`);
  return { name: resolveAttributeName(match[1], input), value };
}

function resolveAttributeName(token: string, input: any): string {
  const name = token.startsWith('#') ? input.ExpressionAttributeNames?.[token] : token;
  if (!name) throw createValidationException(`An expression attribute name used in the document path is not defined; attribute name: ${token}`);
  return name;
}

function checkPlaceholdersAreUsed(input: any): void {
  const used: string[] = `${input.ConditionExpression} ${input.KeyConditionExpression}`.match(/[#:]\w+/g) ?? [];
  for (const field of ['ExpressionAttributeNames', 'ExpressionAttributeValues']) {
    const unused = Object.keys(input[field] ?? {}).filter((placeholder) => !used.includes(placeholder));
    if (unused.length > 0) throw createValidationException(`Value provided in ${field} unused in expressions: keys: {${unused.join(', ')}}`);
  }
}

function getItemKey(table: Table, item: Item): string {
  return table.keyNames.map((name) => {
    if (!item[name]?.S) throw createValidationException(`One or more parameter values were invalid: Missing the key ${name} in the item`);
    return item[name].S;
  }).join('\0');
}

function getItemBytes(item: Item): number {
  return Object.entries(item).reduce((bytes, [name, value]) =>
    bytes + Buffer.byteLength(name) + (value.B ? Buffer.byteLength(value.B, 'base64') : Buffer.byteLength(value.S ?? JSON.stringify(value))), 0);
}

function createValidationException(message: string): ServiceError {
  return new ServiceError('ValidationException', message);
}
