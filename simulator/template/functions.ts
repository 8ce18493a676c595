import { isIPv4 } from 'node:net';
import { isRecord } from '../../lib/config/yaml/template-structure';
import { ASSUMED_VALUE, isAssumed } from './assumed-value';
import { StackFailure, Template } from './template';

const MAX_CIDR_COUNT = 256;

/** A template error that a macro can prevent by rewriting the template. */
export class TemplateError extends StackFailure {}

export interface FunctionContext {
  readonly template: Template;
  readonly region: string;
  /** The id of the stack's account, if that id replaces an unknown real one. */
  readonly assumedAccountId?: string;
}

/** The intrinsic functions that read no parameter, resource or export. Each receives its evaluated argument. */
export const PURE_FUNCTIONS = new Map<string, (argument: any, context: FunctionContext) => unknown>([
  ['Fn::Base64', (text) => isAssumed(text) ? ASSUMED_VALUE : Buffer.from(requireScalar('Fn::Base64', text)).toString('base64')],
  ['Fn::Cidr', listCidrBlocks],
  ['Fn::FindInMap', findInMap],
  // The number of zones differs by region and account, so indexes from 3 are assumed to exist.
  ['Fn::GetAZs', (name, { region }) => ['a', 'b', 'c', `-${ASSUMED_VALUE}`].map((zone) => `${name || region}${zone}`)],
  ['Fn::Join', (argument) => {
    const [delimiter, items] = requireList('Fn::Join', argument, 1);
    return [items ?? []].flat().join(requireScalar('Fn::Join', delimiter));
  }],
  ['Fn::Length', (items) => isAssumed(items) ? ASSUMED_VALUE : requireList('Fn::Length', items).length],
  ['Fn::Select', selectItem],
  ['Fn::Split', (argument) => {
    const [delimiter, text] = requireList('Fn::Split', argument, 1);
    const items = String(text ?? '').split(delimiter);
    // The real value may contain further delimiters, which shift every item from the first assumed one.
    const assumedIndex = isAssumed(text) ? String(text).split(ASSUMED_VALUE)[0].split(delimiter).length - 1 : Infinity;
    return items.map((item, index) => index < assumedIndex || isAssumed(item) ? item : ASSUMED_VALUE);
  }],
  ['Fn::ToJsonString', (value) => JSON.stringify(value)],
]);

export function requireList(functionName: string, value: unknown, minLength = 0): any[] {
  if (Array.isArray(value) && value.length >= minLength) return value;
  throw new TemplateError(`Template error: ${functionName} requires a list${minLength > 1 ? ` of ${minLength} elements` : ''}`);
}

export function requireScalar(functionName: string, value: unknown): string {
  if (typeof value !== 'object') return String(value ?? '');
  throw new TemplateError(`Template error: ${functionName} requires a string`);
}

function selectItem(argument: unknown): unknown {
  const [index, items] = requireList('Fn::Select', argument, 2);
  const item = Array.isArray(items) ? items[Number(index)] : undefined;
  if (item !== undefined) return item;
  if (isAssumed(argument)) return ASSUMED_VALUE;
  requireList('Fn::Select', items);
  throw new StackFailure(`Template error: Fn::Select cannot select nonexistent value at index ${index}`);
}

/** `[10.0.0.0/16, 2, 8]` yields `10.0.0.0/24` and `10.0.1.0/24`. The blocks of anything but a known IPv4 range are assumed. */
function listCidrBlocks(argument: unknown): string[] {
  const [range, count, hostBits] = requireList('Fn::Cidr', argument, 2);
  const [address] = String(range).split('/');
  if (!isIPv4(address) || isAssumed(argument) || hostBits === undefined) return [ASSUMED_VALUE];
  const firstAddress = Buffer.from(address.split('.').map(Number)).readUInt32BE();
  return Array.from({ length: Math.min(Number(count), MAX_CIDR_COUNT) }, (_, index) => {
    const blockAddress = firstAddress + index * 2 ** Number(hostBits);
    return `${[24, 16, 8, 0].map((shift) => Math.floor(blockAddress / 2 ** shift) % 256).join('.')}/${32 - Number(hostBits)}`;
  });
}

function findInMap(argument: unknown, { template, assumedAccountId }: FunctionContext): unknown {
  const [mapName, topLevelKey, secondLevelKey, options] = requireList('Fn::FindInMap', argument, 3);
  const keys = [mapName, topLevelKey, secondLevelKey];
  if (isAssumed(keys) || (assumedAccountId && keys.includes(assumedAccountId))) return ASSUMED_VALUE;
  const value = template.Mappings?.[mapName]?.[topLevelKey]?.[secondLevelKey];
  // `DefaultValue: !Ref AWS::NoValue` leaves `options` empty.
  if (value !== undefined || isRecord(options)) return value ?? options?.DefaultValue;
  const message = `Template error: Unable to get mapping for ${keys.join('::')}`;
  const isStaticMapping = isRecord(template.Mappings?.[mapName]) && !JSON.stringify(template.Mappings![mapName]).includes('"Fn::Transform"');
  throw isStaticMapping ? new StackFailure(message) : new TemplateError(message);
}
